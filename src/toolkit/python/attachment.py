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
        command: str  # that attaches the environment again
        toolkits: list[str]
        values: dict[str, str]
        defaults: dict[str, str]  # for variables that are not set
        additions: list[list[str]]  # a variable, its separator, and what goes before and after its value
        libraries: dict[str, list[str]]  # to load before each package
        torch: list[str]  # its version.py and the CUDA in that, if there is PyTorch


class Finder:
    """Finds no module, but loads a package's libraries when Python first looks for the package.

    When the package then asks the loader for a library by its name, it gets the one that is loaded.
    """

    def __init__(self, setup: "Setup") -> None:
        self.setup = setup
        self.has_warned = False

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        libraries = self.setup["libraries"].pop(name, None)
        if libraries is None:
            return
        try:
            problem = self.what_changed() or self.load(libraries)
        except Exception as error:  # the import goes on, whatever happens here
            problem = str(error)
        if problem and not self.has_warned and sys.stderr:
            self.has_warned = True
            print(f"minictk: {problem}; run `{self.setup['command']}`", file=sys.stderr)

    def what_changed(self) -> str:
        if not all(map(os.path.isdir, self.setup["toolkits"])):
            return "this environment's CUDA toolkit has gone"
        if self.setup["torch"]:
            path, cuda = self.setup["torch"]
            lines = []
            if os.path.exists(path):
                with open(path, encoding="utf-8", errors="replace") as file:
                    lines = [line for line in file if line.startswith("cuda")]
            if not any(quote + cuda in line for line in lines for quote in "'\""):
                return f"PyTorch is no longer built for CUDA {cuda}"
        return ""

    def load(self, libraries: "list[str]") -> str:
        import ctypes

        # One library may need another that comes later in the list, so those that fail are tried again.
        while libraries:
            failures = {}
            for library in libraries:
                try:
                    ctypes.CDLL(library)
                except OSError as error:
                    failures[library] = str(error)
            if len(failures) == len(libraries):
                return failures[libraries[0]]
            libraries = list(failures)
        return ""


def attach(setup: "Setup") -> None:
    environment = os.environ
    # Under `minictk run`, the command line has chosen the toolkit.
    if "MINICTK_PYTHON" in environment and environment["MINICTK_PYTHON"] == os.path.realpath(sys.prefix):
        return
    sys.meta_path.insert(0, Finder(setup))
    if not os.path.isdir(setup["toolkits"][0]):
        return
    environment.update(setup["values"])
    for name, value in setup["defaults"].items():
        environment.setdefault(name, value)
    for name, separator, before, after in setup["additions"]:
        value = environment.get(name, "")
        # A Python that another has started has these already.
        if not value.startswith(before) or after not in value:
            environment[name] = separator.join(filter(None, (before, value, after)))
