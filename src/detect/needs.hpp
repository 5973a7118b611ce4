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
    std::uint64_t major = 0;   ///< of CUDA; 0 for a library that minictk cannot install
    sys::Path found = {};      ///< the environment's own copy, if it has one
    bool finds_it = false;     ///< the package finds that copy without help
    bool is_optional = false;  ///< only a plug-in needs it
    bool is_opened = false;    ///< with `dlopen`, and perhaps by its name without the number
    std::string clash = {};    ///< says so, if the name is taken by another major's build
};

/// Components and other products to install.
struct Supplies {
    std::vector<std::string> components;
    /// Each product with the version to ask for, if a pinned release has its library.
    std::map<std::string, std::optional<std::string>> with;
};

struct Torch {
    Version cuda;
    sys::Path version_file = {};  ///< empty if PyTorch is not installed yet
    std::vector<Gpu> gpus = {};   ///< those that it has kernels for; none if that is not known
};

/// What is particular to a Python environment, or to its lock file.
struct PythonNeeds {
    sys::Path root;         ///< empty for a lock file
    sys::Path interpreter;  ///< empty unless it has run
    sys::Path site;         ///< where that installs packages
    sys::Path programs;     ///< a venv's or conda environment's folder for PATH
    std::optional<Torch> torch;
    bool uses_xla = false;
    std::optional<Version> tritons_cuda;  ///< of the ptxas that Triton brings; 0 if it brings none
    std::vector<sys::Path>
        library_folders;  ///< of NVIDIA's packages; those of the toolkit's major come first
    /// NVIDIA's headers and libraries of the toolkit's major, by their paths in a toolkit, and their
    /// components.
    std::map<std::string, sys::Path> files;
    std::set<std::string> components;
};

struct Needs {
    std::string who;  ///< for messages, such as "PyTorch in .venv"
    /// The majors that would do for the toolkit, oldest first. None means that no CUDA was found.
    std::vector<std::uint64_t> majors;
    /// The newest of those, with as many more numbers as the files tell.
    Version cuda;
    std::string processor;  ///< empty for Python
    std::optional<PythonNeeds> python;
    std::vector<Want> wants;
    Supplies toolkit;
    std::map<std::uint64_t, Supplies> other_majors;  ///< each needs a toolkit of its own, for running

    /// Why a toolkit of that release will not do; empty if it will.
    [[nodiscard]] std::string misfit(const Version& release) const;
    /// A warning if Python's packages were built for another minor version than that release's; else empty.
    [[nodiscard]] std::string other_minor(const Version& release) const;
    /// A version for a request, such as "12.8" or "12.x".
    [[nodiscard]] std::string pattern() const;
};

/// Keeps what is slow to find out. Either function may be missing.
struct Memory {
    std::function<std::optional<std::string>(const std::string& key)> recall;
    std::function<void(const std::string& key, const std::string& text)> keep;
};

/// What the user has said beside the paths.
struct Named {
    std::uint64_t major = 0;  ///< of the release of CUDA; 0 if none was named
    std::vector<std::string> libraries =
        {};  ///< components; one that is another major's library becomes a `Want`
};
/// The package of such a want.
inline constexpr std::string_view named_package = "the command";

/// The first Python environment among the paths, or else the first path, decides the toolkit's release.
Needs needs_of(const std::vector<sys::Path>& paths, const Named& named, const Variables& environment,
               const Memory& memory);

/// Whether a program or library in the folder, or in its `bin` or `lib`, links one of NVIDIA's libraries.
bool has_cuda_programs(const sys::Path& folder, const Variables& environment);

/// The majors of CUDA that have all these libraries, oldest first. Other products' libraries suit any.
std::vector<std::uint64_t> majors_with(const std::vector<std::string>& libraries);

}  // namespace minictk::detect
