#pragma once

#include "toolkit/toolkit.hpp"

// Judging a toolkit: whether it is whole, compiles, and fits the machine and what it is meant for.
namespace minictk::doctor {

/// Runs nvcc, and nvidia-smi if there is one, in the job's variables with the toolkit's changes.
std::vector<Finding> diagnose(toolkit::Job& job, toolkit::OpenToolkit& toolkit);

/// The driver's finding, then one for each kind of GPU that the toolkit does not fit, and one if its cuDNN
/// does not fit the machine.
std::vector<Finding> check_machine(const Receipt& receipt, const Machine& machine);

/// Whether `--for` names a folder in which something has been built, rather than a Python environment.
bool is_build_folder(const sys::Path& path);
/// The CUDA compilers, headers and libraries from outside the toolkit that a build folder uses.
Finding check_build(const sys::Path& folder, const toolkit::OpenToolkit& toolkit, const Reporter& reporter);
/// A warning if builds can find another CUDA without being told where it is.
std::optional<Finding> check_other_cuda(const toolkit::OpenToolkit& toolkit, const Variables& environment);

/// For each package of a Python environment, or each program: what it needs, and where that is. `toolkit` may
/// be null.
std::vector<Finding> check_needs(toolkit::Job& job, const toolkit::OpenToolkit* toolkit,
                                 const Machine& machine);

}  // namespace minictk::doctor
