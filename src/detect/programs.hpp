#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/version.hpp"

// The files of other people's programs that tell which CUDA they need.
namespace minictk::detect {

/// What the loader reads of a 64-bit, little-endian ELF file.
struct Elf {
    std::string processor;  ///< "x86_64", "aarch64" or "ppc64le"
    std::vector<std::string> needed;
    std::vector<std::string> search_path;  ///< RUNPATH or RPATH, as written
    bool is_rpath = false;  ///< the search path is an RPATH, which comes first and serves its libraries too
    bool has_kernels = false;  ///< nvcc has put code for a GPU into it
};

/// Gives up to `size` bytes from `offset`.
using ReadAt = std::function<std::string(std::uint64_t offset, std::size_t size)>;

/// Returns nothing if the file does not start as an ELF file does. A damaged file is a usage error.
std::optional<Elf> read_elf(const ReadAt& read, const std::string& origin);

/// The files, such as headers, that the latest build of each output read, by Ninja's `.ninja_deps`.
std::vector<std::string> read_ninja_inputs(std::string_view log);

/// The CUDA in `torch/version.py`; nothing for a PyTorch that has none. A damaged file is a usage error.
std::optional<Version> read_torch_cuda(std::string_view bytes, const std::string& origin);

}  // namespace minictk::detect
