#pragma once

#include "toolkit/environment/activation.hpp"
#include "toolkit/toolkit.hpp"

// Working out a toolkit's `Activation`.
namespace minictk::environment {

struct Options {
    bool stubs = false;  ///< programs that need the driver start without one, and a real driver is hidden
    bool library_path = true;  ///< false leaves LD_LIBRARY_PATH alone, as the project can too
    bool is_trial = false;     ///< for `doctor`: nothing is reported, and `--for` plays no part
    bool is_for_attaching = false;
    /// The command is a program that links CUDA, so it gets the toolkit's libraries, and not an active
    /// environment's.
    bool is_for_a_program = false;
};

/// The toolkit's activation, with the project's variables and what `--for` needs. Its first edit is of PATH.
Activation activate(toolkit::Job& job, toolkit::OpenToolkit& toolkit, const Options& options = {});

/// Gives nvcc the user's C++ compiler if it accepts that. If nvcc's default will not do either, it chooses a
/// compiler, for the rest of the build too. `variables` are those that the command would otherwise get.
/// PyTorch gives nvcc the compiler of CC, so `for_torch` replaces a CC and CXX that nvcc refuses.
void choose_host_compiler(const toolkit::Job& job, const toolkit::OpenToolkit& toolkit, bool for_torch,
                          const Variables& variables, const Reporter& reporter, Activation& activation);

/// Throws if the folder cannot be on a search path. `what` is the thing to move.
void require_fit_for_a_search_path(const std::string& folder, std::string_view what);

/// Serves what `--for` or the project's `python` names: the runtimes for other majors and, for Python, the
/// environment's own libraries, one complete CUDA_HOME, and the variables that PyTorch, XLA and Triton read.
void serve_needs(toolkit::Job& job, toolkit::OpenToolkit& toolkit, const Options& options,
                 const Variables& variables, Activation& activation);
/// Puts those of the active environment's wheels first whose libraries the toolkit would displace.
void keep_active_wheels(const sys::Path& toolkit, const Variables& variables, const Reporter& reporter,
                        Activation& activation);

/// A folder in the cache with links to the toolkit's files and, where it lacks them, to the environment's.
/// Its path depends on `key` alone, since builds start again when CUDA_HOME changes.
sys::Path merged_tree(toolkit::OpenToolkit& toolkit, const std::map<std::string, sys::Path>& more,
                      const std::string& key, const sys::Path& cache, const Reporter& reporter);

/// Holds the host compiler that minictk chose, as "NVCC_CCBIN=PATH" or "-ccbin=PATH". The CMake module reads
/// it.
inline const std::string host_compiler_variable = "MINICTK_HOST_COMPILER";

}  // namespace minictk::environment
