#pragma once

#include <map>
#include <set>

#include "base/sys/path.hpp"
#include "detect/programs.hpp"
#include "minictk/options.hpp"
#include "model/receipt.hpp"

// What a Python environment or a program needs of CUDA. Files are only read: nothing is run or changed.
namespace minictk::detect {

struct Needs {
    std::string who;  ///< for messages, such as "PyTorch in .venv"
    bool is_python = false;
    /// The majors that would do, oldest first; for Python, one.
    std::vector<std::uint64_t> majors;
    /// The newest of those, with as many more numbers as the files tell.
    Version cuda;
    std::vector<std::string> components;  ///< for a program, its libraries' names
    /// Other products, each with the version to ask for if a pinned release has its library.
    std::map<std::string, std::optional<std::string>> with;
    std::string processor;  ///< empty for Python
    sys::Path programs;     ///< a venv's or conda environment's folder for PATH
    /// Folders with an `include` and a `lib` from NVIDIA's packages, and the components that they have.
    std::vector<sys::Path> lenders;
    std::set<std::string> lent;

    /// Why a toolkit of that release will not do; empty if it will.
    [[nodiscard]] std::string misfit(const Version& release) const;
    /// A warning if Python's packages were built for another minor version than that release's; else empty.
    [[nodiscard]] std::string other_minor(const Version& release) const;
};

/// Nothing if the path is no ELF file. A damaged one is a usage error.
std::optional<Elf> elf_at(const sys::Path& path);

/// A path that has no CUDA, or no single one, is a usage error.
Needs needs_of(const sys::Path& path, const Variables& environment);
/// For a venv, a conda environment, or a folder of Python's packages.
Needs needs_of_python(const sys::Path& root, const std::string& shown);

}  // namespace minictk::detect
