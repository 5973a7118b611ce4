#pragma once

#include "toolkit/toolkit.hpp"

// Checks that a toolkit is complete, that it compiles, and that it fits the machine and what `--for` names.
namespace minictk::doctor {

/// Runs all checks. It starts nvcc, and nvidia-smi if that is installed, in the job's environment with the
/// toolkit activated.
std::vector<Finding> diagnose(toolkit::Job& job, toolkit::OpenToolkit& toolkit);

/// Returns a finding for the driver, a finding for each kind of GPU that the toolkit does not fit, and a
/// finding if the toolkit's cuDNN does not fit the machine.
std::vector<Finding> check_machine(const Receipt& receipt, const Machine& machine);

/// Whether `--for` names a folder in which something has been built, rather than a Python environment.
bool is_build_folder(const sys::Path& path);
/// Reports the CUDA compilers, headers and libraries from outside the toolkit that a build folder uses.
Finding check_build(const sys::Path& folder, const toolkit::OpenToolkit& toolkit, const Reporter& reporter);
/// Returns a warning if builds can find another CUDA without being told where it is.
std::optional<Finding> check_other_cuda(const toolkit::OpenToolkit& toolkit, const Variables& environment);

/// Reports what each package of a Python environment, or each program, needs and where it is found. `toolkit`
/// may be null.
std::vector<Finding> check_needs(toolkit::Job& job, const toolkit::OpenToolkit* toolkit,
                                 const Machine& machine);

}  // namespace minictk::doctor
