"""Written by `minictk attach`, and removed by `minictk detach`.

Python runs this at each start, so it imports nothing until a package needs it.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    class Setup(TypedDict):
        format: int
        site: str  # the folder that this file was written to
        toolkits: list[str]
        values: dict[str, str]
        defaults: dict[str, str]  # for variables that are not set
        additions: list[list[str]]  # a variable, its separator, and what goes before and after its value
        libraries: dict[str, list[str]]  # to load before each package
        found: dict[str, list[str]]  # those of them that the package finds by itself
        torch: list[str]  # its version.py and the CUDA in that, if there is PyTorch
        flags: list[str]  # what `minictk attach` was given, to repeat when asking to attach again


# In front of a variable's name, this holds what an attachment has put into that variable, a line for each piece.
RECORD = "MINICTK_ATTACHED_"


def native(text: str) -> str:
    """The same bytes, whatever the locale."""
    return os.fsdecode(text.encode())


def is_displaced(library: str) -> bool:
    """Whether LD_LIBRARY_PATH has another library of this name, which the loader would prefer."""
    folders = os.environ.get("LD_LIBRARY_PATH", "").split(":")
    return any(folder and os.path.exists(os.path.join(folder, os.path.basename(library))) for folder in folders)


class Finder:
    """Finds no module, but loads a package's libraries when Python first looks for the package.

    When the package then asks the loader for a library by its name, it gets the one that is loaded.
    """

    def __init__(self, setup: "Setup") -> None:
        self.setup = setup
        self.site = os.path.dirname(__file__)
        self.has_warned = False

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        libraries = self.setup["libraries"].pop(name, None)
        if libraries is None:
            return
        try:
            found = self.setup["found"][name]
            needed = [native(library) for library in libraries if library not in found or is_displaced(native(library))]
            problem = self.what_changed() or self.load([self.best_copy(library) for library in needed])
        except Exception as error:  # the import goes on, whatever happens here
            problem = str(error)
        if problem and not self.has_warned and sys.stderr:
            import shlex

            self.has_warned = True
            words = " ".join(map(shlex.quote, [sys.prefix, *self.setup["flags"]]))
            print(f"minictk: {problem}; run `minictk attach {words}`", file=sys.stderr)

    def what_changed(self) -> str:
        if os.path.realpath(self.site) != native(self.setup["site"]):
            return "this environment has been moved or copied"
        if not all(os.path.isdir(native(folder)) for folder in self.setup["toolkits"]):
            return "this environment's CUDA toolkit has gone"
        if self.setup["torch"]:
            path, cuda = map(native, self.setup["torch"])
            lines = []
            if os.path.exists(path):
                with open(path, encoding="utf-8", errors="replace") as file:
                    lines = [line for line in file if line.startswith("cuda")]
            if not any(quote + cuda in line for line in lines for quote in "'\""):
                return f"PyTorch is no longer built for CUDA {cuda}"
        return ""

    def best_copy(self, library: str) -> str:
        """A wheel that has been installed since is not displaced by the toolkit."""
        import glob

        if not library.startswith(tuple(map(native, self.setup["toolkits"]))):
            return library
        wheels = glob.glob(os.path.join(glob.escape(self.site), "nvidia", "*", "lib", os.path.basename(library)))
        return wheels[0] if wheels else library

    def load(self, libraries: "list[str]") -> str:
        """Returns the first failure, if there is one."""
        import ctypes

        failure = ""
        for library in libraries:
            try:
                ctypes.CDLL(library)
            except OSError as error:
                failure = failure or str(error)
        return failure


def undo_parents_variables() -> None:
    """The Python that started this one may have had an attachment too."""
    for record in [name for name in os.environ if name.startswith(RECORD)]:
        name = record[len(RECORD) :]
        value = os.environ.pop(name, "")
        for piece in os.environ.pop(record).split("\n"):
            value = value.replace(piece, "", 1).strip(": ")
        if value:
            os.environ[name] = value


def set_variables(setup: "Setup") -> None:
    environment = os.environ
    for name, value in setup["values"].items():
        environment[name] = environment[RECORD + name] = native(value)
    for name, value in setup["defaults"].items():
        if name not in environment:
            environment[name] = environment[RECORD + name] = native(value)
    for name, separator, before, after in setup["additions"]:
        environment[name] = separator.join(filter(None, (native(before), environment.get(name), native(after))))
        environment[RECORD + name] = native(before + "\n" + after)


def attach(setup: "Setup") -> None:
    # `minictk run --for` has already served this environment.
    if "MINICTK_PYTHON" in os.environ and os.environ["MINICTK_PYTHON"] == os.path.realpath(sys.prefix):
        return
    sys.meta_path.insert(0, Finder(setup))
    # A toolkit that `minictk run` or `minictk env` has put into the variables stays there.
    if "MINICTK_EDITS" not in os.environ and os.path.isdir(native(setup["toolkits"][0])):
        undo_parents_variables()
        set_variables(setup)
