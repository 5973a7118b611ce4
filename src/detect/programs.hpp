#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/version.hpp"

// Reading the files that show which CUDA a program needs: ELF files, Ninja's log and PyTorch's version file.
namespace minictk::detect {

/// What the loader reads of a 64-bit, little-endian ELF file.
struct Elf {
    std::string processor;  ///< "x86_64", "aarch64" or "ppc64le"
    std::vector<std::string> needed;
    std::vector<std::string> search_path;  ///< RUNPATH or RPATH, as written
    /// The search path is an RPATH, which is searched first and also applies to the file's dependencies.
    bool is_rpath = false;
    bool has_kernels = false;  ///< nvcc has put code for a GPU into it
};

/// Gives up to `size` bytes from `offset`.
using ReadAt = std::function<std::string(std::uint64_t offset, std::size_t size)>;

/// Returns nothing if the file does not start as an ELF file does. A damaged file is a usage error.
std::optional<Elf> read_elf(const ReadAt& read, const std::string& origin);

/// Parses Ninja's `.ninja_deps`. Returns the input files, such as headers, that the latest build of
/// each output read.
std::vector<std::string> read_ninja_inputs(std::string_view log);

/// Returns the CUDA version in `torch/version.py`, or nothing if PyTorch was built without CUDA. Throws a
/// usage error for a damaged file.
std::optional<Version> read_torch_cuda(std::string_view bytes, const std::string& origin);

}  // namespace minictk::detect
