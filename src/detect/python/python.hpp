#pragma once

#include "detect/needs.hpp"

// From a Python environment, or its lock file, to what it needs.
namespace minictk::detect {

/// The entries of a folder, through links; none if it is no folder.
std::vector<std::string> entries_of(const sys::Path& folder);

// In environment.cpp.

struct PythonPlace {
    sys::Path root;
    sys::Path interpreter;  ///< empty if there is none
};

/// The environment that a path stands for: its folder, a project's folder that holds it, its python, or one
/// of its scripts. Nothing for any other path.
std::optional<PythonPlace> find_python(const sys::Path& path, const Variables& environment);

struct Package {
    std::string name;  ///< in lower case, with dashes
    std::string version;
    bool is_condas = false;
};

/// What the files of an environment's packages say.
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
    PythonPlace place = {};  ///< its interpreter is empty unless that has run
    sys::Path site = {};
    std::vector<sys::Path> folders = {};  ///< where Python looks for packages, in its order
    sys::Path torch = {};                 ///< the folder that `import torch` takes, if any
    std::vector<Package> packages;
    Scan scan = {};
};

/// Asks the environment's own Python where its packages are. If that does not run, the usual folders are
/// taken.
PythonFiles read_environment(const PythonPlace& place, const Variables& environment, const Memory& memory);
/// The usual places of an environment's packages.
std::vector<sys::Path> package_folders(const sys::Path& root);
/// The `lib` folders of NVIDIA's wheels in the usual places of an environment. Nothing is run.
std::vector<sys::Path> wheel_library_folders(const sys::Path& root);

// In scan.cpp.

Scan scan_packages(const PythonFiles& files, const Variables& environment, const Memory& memory);

// In lock_files.cpp.

/// By its name: uv.lock, poetry.lock, pylock.toml, or a list of requirements.
bool is_python_lock_file(const sys::Path& file);
/// The first such file in a project's folder; empty if there is none.
sys::Path find_python_lock_file(const sys::Path& folder);
std::vector<Package> locked_packages(const sys::Path& file);
/// A name as PEP 503 compares it.
std::string package_name(std::string_view text);

// In python_needs.cpp.

/// `major` is taken for the toolkit where no package decides; it may be 0.
Needs needs_of_python(const PythonFiles& files, const std::string& shown, std::uint64_t major);

// In nvidias_packages.cpp.

/// The release of CUDA that one of NVIDIA's packages belongs to, as exactly as its name and version tell.
std::optional<Version> release_of(const Package& package);
/// Fills in what NVIDIA's packages in the environment offer to a toolkit of that major.
void find_nvidias_files(const PythonFiles& files, std::uint64_t major, PythonNeeds& python);

}  // namespace minictk::detect
