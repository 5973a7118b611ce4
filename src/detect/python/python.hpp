#pragma once

#include "detect/needs.hpp"

// From a Python environment, or its lock file, to what it needs.
namespace minictk::detect {

/// Returns the names in a folder, following links. Returns an empty list if the path is not a folder.
std::vector<std::string> entries_of(const sys::Path& folder);

// In environment.cpp.

struct PythonPlace {
    sys::Path root;
    sys::Path interpreter;  ///< empty if there is none
};

/// Returns the environment that a path refers to. The path may be the environment's folder, a project's
/// folder that holds it, its python, or one of its scripts. Returns nothing for any other path.
std::optional<PythonPlace> find_python(const sys::Path& path, const Variables& environment);

struct Package {
    std::string name;  ///< in lower case, with dashes
    std::string version;
    bool is_condas = false;
};

/// What was found by reading the files of an environment's packages.
struct Scan {
    struct Link {
        std::string package;
        std::string file;
        std::string library;
        sys::Path found;  ///< where the loader finds it without help
    };
    std::vector<Link> links;
    std::map<std::string, sys::Path> bundled;  ///< NVIDIA's libraries inside other packages
    std::string torch_gpus;                    ///< such as "sm_75 sm_80 compute_80"
    std::string tritons_cuda;
};

/// All that is known of an environment. A lock file gives only `packages`.
struct PythonFiles {
    PythonPlace place = {};  ///< its `interpreter` is set only if that Python ran successfully
    sys::Path site = {};
    std::vector<sys::Path> folders = {};  ///< where Python looks for packages, in its order
    sys::Path torch = {};                 ///< the folder that `import torch` loads, if any
    std::vector<Package> packages;
    Scan scan = {};
};

/// Asks the environment's own Python where its packages are. If that Python does not run, the usual folders
/// are searched instead.
PythonFiles read_environment(const PythonPlace& place, const Variables& environment, const Memory& memory);
/// The usual places of an environment's packages.
std::vector<sys::Path> package_folders(const sys::Path& root);
/// The `lib` folders of NVIDIA's wheels in the usual places of an environment. Nothing is run.
std::vector<sys::Path> wheel_library_folders(const sys::Path& root);

// In scan.cpp.

Scan scan_packages(const PythonFiles& files, const Variables& environment, const Memory& memory);

// In lock_files.cpp.

/// Returns true if the file's name is that of a Python lock file: uv.lock, poetry.lock, pylock.toml, or a
/// requirements file.
bool is_python_lock_file(const sys::Path& file);
/// Returns the first Python lock file that a project's folder has, or an empty path.
sys::Path find_python_lock_file(const sys::Path& folder);
std::vector<Package> locked_packages(const sys::Path& file);
/// Normalises a package's name, as PEP 503 does.
std::string package_name(std::string_view text);

// In python_needs.cpp.

/// Returns what the environment needs. `major` is the CUDA major that the user named, or 0. It is used only
/// if the packages leave the choice open.
Needs needs_of_python(const PythonFiles& files, const std::string& shown, std::uint64_t major);

// In nvidias_packages.cpp.

/// Returns the CUDA release that an NVIDIA package belongs to, as precisely as its name and version allow.
std::optional<Version> release_of(const Package& package);
/// Fills in `python` with the headers, libraries and components that the environment's NVIDIA packages
/// provide for a toolkit of that major.
void find_nvidias_files(const PythonFiles& files, std::uint64_t major, PythonNeeds& python);

}  // namespace minictk::detect
