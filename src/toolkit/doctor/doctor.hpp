#pragma once

#include "toolkit/toolkit.hpp"

// Judging a toolkit: whether it is whole, compiles, and fits the machine and what it is meant for.
namespace minictk::doctor {

/// Runs nvcc, and nvidia-smi if there is one, in the job's variables with the toolkit's changes.
std::vector<Finding> diagnose(toolkit::Job& job, toolkit::OpenToolkit& toolkit);

/// The driver's finding, then one for each kind of GPU that the toolkit does not fit, and one if its cuDNN
/// does not fit the machine.
std::vector<Finding> check_machine(const Receipt& receipt, const Machine& machine);

/// Whether the toolkit has the version and components that a Python environment or a program needs.
Finding check_needs(const sys::Path& root, const Receipt& receipt, const detect::Needs& needs);

}  // namespace minictk::doctor
