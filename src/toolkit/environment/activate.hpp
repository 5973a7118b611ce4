#pragma once

#include "toolkit/environment/activation.hpp"
#include "toolkit/toolkit.hpp"

// Working out a toolkit's `Activation`.
namespace minictk::environment {

struct Options {
    bool stubs = false;  ///< programs that need the driver start without one, and a real driver is hidden
    bool library_path = true;  ///< false leaves LD_LIBRARY_PATH alone; a project can ask for that too
    bool is_trial = false;     ///< for `doctor`: nothing is reported, and `--for` plays no part
    bool is_for_attaching = false;
    /// The command is a program that links CUDA, so it gets the toolkit's libraries, and not the libraries of
    /// an active Python environment.
    bool is_for_a_program = false;
};

/// Returns the toolkit's activation, including the project's variables and what `--for` needs. The first edit
/// is always for PATH.
Activation activate(toolkit::Job& job, toolkit::OpenToolkit& toolkit, const Options& options = {});

/// Gives nvcc the user's C++ compiler if nvcc accepts it. If nvcc accepts neither that compiler nor its
/// default, this chooses an installed compiler, for the rest of the build too. `variables` is the environment
/// that the command would otherwise get. PyTorch gives nvcc the compiler in CC, so with `for_torch` a CC and
/// CXX that nvcc refuses are replaced.
void choose_host_compiler(const toolkit::Job& job, const toolkit::OpenToolkit& toolkit, bool for_torch,
                          const Variables& variables, const Reporter& reporter, Activation& activation);

/// Throws if the folder cannot be on a search path. The hint tells the user to move `what`.
void require_fit_for_a_search_path(const std::string& folder, std::string_view what);

/// Adds what the target of `--for`, or the project's `python`, needs to the activation: the runtimes for
/// other major versions and, for Python, the environment's own libraries, one complete CUDA_HOME, and the
/// variables that PyTorch, XLA and Triton read.
void serve_needs(toolkit::Job& job, toolkit::OpenToolkit& toolkit, const Options& options,
                 const Variables& variables, Activation& activation);
/// If wheels of the active Python environment have libraries that the toolkit also has, puts those wheels'
/// folders first on LD_LIBRARY_PATH.
void keep_active_wheels(const sys::Path& toolkit, const Variables& variables, const Reporter& reporter,
                        Activation& activation);

/// Makes and returns a folder in the cache with links to the toolkit's files, and to the files in `more` that
/// the toolkit lacks. Its path depends only on `key`, since builds start from scratch when CUDA_HOME changes.
sys::Path merged_tree(toolkit::OpenToolkit& toolkit, const std::map<std::string, sys::Path>& more,
                      const std::string& key, const sys::Path& cache, const Reporter& reporter);

/// The variable that holds the host compiler that minictk chose, as "NVCC_CCBIN=PATH" or "-ccbin=PATH". The
/// CMake module reads it.
inline const std::string host_compiler_variable = "MINICTK_HOST_COMPILER";

}  // namespace minictk::environment
