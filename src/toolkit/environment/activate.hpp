#pragma once

#include "toolkit/environment/activation.hpp"
#include "toolkit/toolkit.hpp"

// Working out a toolkit's `Activation`.
namespace minictk::environment {

struct Options {
    bool stubs = false;  ///< programs that need the driver start without one, and a real driver is hidden
    bool library_path = true;  ///< false leaves LD_LIBRARY_PATH alone, as the project can too
    bool is_trial = false;     ///< for `doctor`: nothing is reported, and `--for` plays no part
};

/// The toolkit's activation, with the project's variables and what `--for` needs. Its first edit is of PATH.
Activation activate(toolkit::Job& job, toolkit::OpenToolkit& toolkit, const Options& options = {});

/// Gives nvcc the user's C++ compiler if it accepts that. If nvcc's default will not do either, it chooses a
/// compiler, for the rest of the build too. `variables` are those that the command would otherwise get.
void choose_host_compiler(const toolkit::Job& job, const toolkit::OpenToolkit& toolkit,
                          const Variables& variables, const Reporter& reporter, Activation& activation);

/// Puts the headers and libraries of NVIDIA's packages in a Python environment on the search paths. Wheels
/// have no `libcublas.so` to link with, so builds get a folder of links in the cache. It has only the headers
/// that the toolkit lacks, so that those which go with nvcc are always its own.
void borrow(const detect::Needs& needs, toolkit::OpenToolkit& toolkit, const sys::Path& cache,
            const Reporter& reporter, Activation& activation);

/// Holds the host compiler that minictk chose, as "NVCC_CCBIN=PATH" or "-ccbin=PATH". The CMake module reads
/// it.
inline const std::string host_compiler_variable = "MINICTK_HOST_COMPILER";

}  // namespace minictk::environment
