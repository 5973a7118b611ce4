#include <algorithm>

#include "base/sys/file.hpp"
#include "base/sys/folder.hpp"
#include "base/sys/process.hpp"
#include "detect/python/python.hpp"

namespace minictk::detect {
namespace {

/// The script that asks Python where its packages are. It imports nothing from the environment or the working
/// folder. It skips the import finder of a minictk attachment, since calling that finder loads libraries.
constexpr std::string_view question = R"(
import sys
sys.path[:] = [p for p in sys.path if p]
import os, site
def say(key, value): print("\nminictk", key, value)
say("root", sys.prefix)
say("site", [p for p in site.getsitepackages() if p != sys.prefix][0])
own = os.path.dirname(os.__file__)
for p in sys.path:
    if os.path.isdir(p) and own not in (p, os.path.dirname(p)) or p.endswith("-packages"): say("folder", os.path.abspath(p))
for finder in sys.meta_path:
    spec = "minictk" not in finder.__module__ and hasattr(finder, "find_spec") and finder.find_spec("torch", None)
    if spec and spec.submodule_search_locations:
        say("torch", list(spec.submodule_search_locations)[0])
        break
)";

bool is_named_python(const sys::Path& file) {
    return any_glob_matches({"python", "python[0-9.]*"}, lowercase(sys::text(file.filename())));
}

/// Returns the Python that a script's `#!` line starts. If that path is long or has spaces, pip and uv put it
/// on the second line instead.
std::optional<sys::Path> interpreter_of(const sys::Path& script, const Variables& environment) {
    std::string head(4096, '\0');
    head.resize(sys::File(script, sys::File::Access::read).read(head));
    const auto lines = split(head, "\r\n");
    if (!head.starts_with("#!")) return std::nullopt;
    const bool is_wrapped = lines.size() > 1 && lines[1].starts_with("'''exec'");
    auto words = is_wrapped ? split(lines[1].substr(8), "\"'") : split(lines[0].substr(2), " \t");
    if (is_wrapped && !words.empty() && !trim(words[0]).empty()) words[0] = trim(words[0]);
    for (const auto& word : words) {
        if (!is_plain_text(word) || !is_named_python(sys::native(word))) continue;
        // A relocatable script starts the python in its own folder.
        if (is_wrapped && !sys::is_present(sys::native(word)))
            return script.parent_path() / sys::native(word).filename();
        return sys::find_program(word, environment).value_or(sys::native(word));
    }
    return std::nullopt;
}

std::optional<PythonPlace> python_in(const sys::Path& folder, const Variables& environment) {
    for (const auto& root :
         {folder, folder / ".venv", folder / ".pixi" / "envs" / "default", folder / "envs" / "default"}) {
        for (const char* name : {"bin/python", "bin/python3", "Scripts/python.exe", "python.exe"}) {
            if (sys::is_present(root / name))
                return PythonPlace{sys::real_path(root),
                                   sys::find_program(sys::text(root / name), environment).value_or("")};
        }
        const auto is_pythons = [](const std::string& name) {
            return any_glob_matches({"pyvenv.cfg", "conda-meta", "*.dist-info", "torch", "python[0-9]*"},
                                    name);
        };
        if (std::ranges::any_of(entries_of(root), is_pythons) ||
            std::ranges::any_of(entries_of(root / "lib"), is_pythons))
            return PythonPlace{sys::real_path(root), {}};
    }
    return std::nullopt;
}

/// Runs the environment's Python to find its packages. Returns nothing if Python does not run, or no longer
/// matches its environment, as after an upgrade of the system's Python.
std::optional<PythonFiles> ask_python(const PythonPlace& place, const Variables& environment) try {
    if (place.interpreter.empty()) return std::nullopt;
    const auto [exit_code, output] =
        sys::run_captured(place.interpreter, {"-B", "-X", "utf8", "-c", std::string(question)}, environment);
    PythonFiles files{.place = place};
    for (const auto& line : split(output, "\r\n")) {
        const auto words = split(line, " ");
        if (words.size() < 3 || words[0] != "minictk") continue;
        const auto path = sys::real_path(sys::native(line.substr(words[0].size() + words[1].size() + 2)));
        if (words[1] == "root") files.place.root = path;
        if (words[1] == "site") files.site = path;
        if (words[1] == "torch") files.torch = path;
        if (words[1] == "folder" && std::ranges::count(files.folders, path) == 0)
            files.folders.push_back(path);
    }
    const bool is_broken = sys::is_present(place.root / "pyvenv.cfg") && !sys::is_present(files.site);
    return exit_code == 0 && !files.site.empty() && !is_broken ? std::optional(files) : std::nullopt;
} catch (const Error&) {
    return std::nullopt;
}

/// Adds the package named by a folder entry such as `cupy_cuda12x-13.3.0.dist-info`, or conda's
/// `cuda-version-12.8-h5d125a7_3.json`.
void add_package(const std::string& entry, bool is_condas, std::vector<Package>& packages) {
    auto words = split(replace_all(entry, ".dist-info", ""), "-");
    if (entry.ends_with(".json") && words.size() > 2) words.pop_back();
    if (words.size() < 2) return;
    const Package package{package_name(join({words.begin(), words.end() - 1}, "-")), words.back(), is_condas};
    // If several packages have the same name, Python imports the first.
    if (std::ranges::count(packages, package.name, &Package::name) == 0) packages.push_back(package);
}

}  // namespace

std::vector<std::string> entries_of(const sys::Path& folder) try {
    const auto real = sys::real_path(folder);
    return sys::status(real).is_folder() ? sys::list(real) : std::vector<std::string>();
} catch (const Error&) {
    return {};
}

std::vector<sys::Path> package_folders(const sys::Path& root) {
    std::vector roots{root};
    if (const auto file = sys::real_path(root / "pyvenv.cfg"); sys::status(file).is_file()) {
        std::map<std::string, std::string> values;
        for (const auto& line : split(sys::read_file(file, 1 << 20), "\r\n"))
            values[std::string(trim(line.substr(0, line.find('='))))] = trim(line.substr(line.find('=') + 1));
        if (lowercase(values["include-system-site-packages"]) == "true")
            roots.push_back(sys::native(values["home"]).parent_path());
    }
    std::vector folders{root, root / "Lib" / "site-packages"};
    for (const auto& base : roots) {
        for (const auto& lib : {base / "local" / "lib", base / "lib", base / "lib64"}) {
            for (const auto& name : entries_of(lib)) {
                if (name.starts_with("python"))
                    folders.insert(folders.end(),
                                   {lib / name / "site-packages", lib / name / "dist-packages"});
            }
        }
    }
    std::vector<sys::Path> distinct;
    for (const auto& folder : folders) {
        if (const auto real = sys::real_path(folder); std::ranges::count(distinct, real) == 0)
            distinct.push_back(real);
    }
    return distinct;
}

std::optional<PythonPlace> find_python(const sys::Path& path, const Variables& environment) {
    const auto real = sys::real_path(path);
    if (sys::status(real).is_folder()) return python_in(real, environment);
    const auto interpreter = is_named_python(path)         ? path
                             : sys::status(real).is_file() ? interpreter_of(real, environment)
                                                           : std::nullopt;
    if (!interpreter) return std::nullopt;
    // A venv's python is a link to the system's python, so only its folder is resolved, and not
    // the link itself.
    const auto folder = sys::real_path(interpreter->parent_path());
    return PythonPlace{
        is_among(sys::text(folder.filename()), {"bin", "Scripts"}) ? folder.parent_path() : folder,
        folder / interpreter->filename()};
}

PythonFiles read_environment(const PythonPlace& place, const Variables& environment, const Memory& memory) {
    auto asked = ask_python(place, environment);
    auto files = asked.value_or(PythonFiles{.place = {place.root, {}}});
    if (!asked) {
        files.folders = package_folders(place.root);
        const auto holder = std::ranges::find_if(
            files.folders, [](const auto& one) { return sys::is_present(one / "torch" / "version.py"); });
        if (holder != files.folders.end()) files.torch = *holder / "torch";
    }
    const auto conda_packages = entries_of(files.place.root / "conda-meta");
    for (const auto& folder : files.folders) {
        for (const auto& entry : entries_of(folder)) {
            if (!entry.ends_with(".dist-info")) continue;
            const auto installer = folder / sys::native(entry) / "INSTALLER";
            add_package(entry,
                        !conda_packages.empty() && sys::status(installer).is_file() &&
                            trim(sys::read_file(installer, 1 << 10)) == "conda",
                        files.packages);
        }
    }
    for (const auto& entry : conda_packages) add_package(entry, true, files.packages);
    if (!sys::on_windows) files.scan = scan_packages(files, environment, memory);
    return files;
}

std::vector<sys::Path> wheel_library_folders(const sys::Path& root) {
    std::vector<sys::Path> folders;
    for (const auto& folder : package_folders(root)) {
        for (const auto& name : entries_of(folder / "nvidia"))
            folders.push_back(folder / "nvidia" / sys::native(name) / "lib");
    }
    return folders;
}

}  // namespace minictk::detect
