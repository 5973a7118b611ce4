#pragma once

#include <map>
#include <set>

#include "detect/loader.hpp"
#include "model/machine.hpp"

// What Python environments and programs need of CUDA.
namespace minictk::detect {

/// One of NVIDIA's libraries that a package or a program loads.
struct Want {
    std::string package;  ///< the module that Python imports, or the program
    std::string library;
    std::uint64_t major = 0;   ///< CUDA's major version; 0 if minictk cannot install the library
    sys::Path found = {};      ///< the environment's own copy, if it has one
    bool finds_it = false;     ///< the package finds that copy without help
    bool is_optional = false;  ///< only a plug-in needs it
    bool is_opened = false;    ///< loaded with `dlopen`, perhaps by its unversioned name
    std::string clash = {};    ///< a message, if a build for another CUDA major takes this name
};

/// Components and other products to install.
struct Supplies {
    std::vector<std::string> components;
    /// Each product, and the version to request. The version is unset if no pinned release has the library.
    std::map<std::string, std::optional<std::string>> with;
};

struct Torch {
    Version cuda;
    sys::Path version_file = {};  ///< empty if PyTorch is not installed yet
    std::vector<Gpu> gpus = {};   ///< the GPUs that it has kernels for; empty if unknown
};

/// The facts that apply only to a Python environment or its lock file.
struct PythonNeeds {
    sys::Path root;         ///< empty for a lock file
    sys::Path interpreter;  ///< empty unless minictk has run the interpreter
    sys::Path site;         ///< the folder where the interpreter installs packages
    sys::Path programs;     ///< the folder that a venv or conda environment adds to PATH
    std::optional<Torch> torch;
    bool uses_xla = false;
    std::optional<Version> tritons_cuda;  ///< the CUDA of Triton's bundled ptxas; 0 if it has none
    /// The library folders of NVIDIA's packages, starting with those for the toolkit's major version.
    std::vector<sys::Path> library_folders;
    /// The NVIDIA headers and libraries that the environment has for the toolkit's major version, keyed by
    /// their paths in a toolkit. `components` lists the components that they belong to.
    std::map<std::string, sys::Path> files;
    std::set<std::string> components;
};

struct Needs {
    std::string who;  ///< for messages, such as "PyTorch in .venv"
    /// The major versions of CUDA that the toolkit may have, oldest first. Empty if no use of CUDA was found.
    std::vector<std::uint64_t> majors;
    /// The newest of `majors`, with its minor and patch numbers if the files show them.
    Version cuda;
    std::string processor;  ///< empty for Python
    std::optional<PythonNeeds> python;
    std::vector<Want> wants;
    Supplies toolkit;
    std::map<std::uint64_t, Supplies> other_majors;  ///< each other CUDA major gets its own runtime toolkit

    /// Returns why a toolkit of that release does not fit; empty if it fits.
    [[nodiscard]] std::string misfit(const Version& release) const;
    /// Returns a warning if the Python packages were built for a different minor version than `release`;
    /// otherwise empty.
    [[nodiscard]] std::string other_minor(const Version& release) const;
    /// Returns the version to request, such as "12.8" or "12.x".
    [[nodiscard]] std::string pattern() const;
};

/// A cache for results that are slow to compute. Either function may be empty.
struct Memory {
    std::function<std::optional<std::string>(const std::string& key)> recall;
    std::function<void(const std::string& key, const std::string& text)> keep;
};

/// What the user named in addition to the paths.
struct Named {
    std::uint64_t major = 0;  ///< the major version of CUDA; 0 if no version was named
    /// The named components. A name that is a library of another major version of CUDA becomes a `Want`.
    std::vector<std::string> libraries = {};
};
/// The `Want::package` of a library that the user named.
inline constexpr std::string_view named_package = "the command";

/// Returns the combined needs of the paths. The first Python environment among them, or else the first path,
/// decides the toolkit's release.
Needs needs_of(const std::vector<sys::Path>& paths, const Named& named, const Variables& environment,
               const Memory& memory);

/// Whether a program or library in the folder, or in its `bin` or `lib`, links one of NVIDIA's libraries.
bool has_cuda_programs(const sys::Path& folder, const Variables& environment);

/// Returns the major versions of CUDA that have all these libraries, oldest first. Libraries of other
/// products fit every major version.
std::vector<std::uint64_t> majors_with(const std::vector<std::string>& libraries);

}  // namespace minictk::detect
