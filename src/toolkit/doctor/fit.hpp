#pragma once

#include "detect/needs.hpp"
#include "minictk/toolkit.hpp"
#include "model/machine.hpp"

// Whether a toolkit fits the machine, and what it is meant for.
namespace minictk::doctor {

/// The driver's finding, then one for each kind of GPU that the toolkit does not fit, and one if its cuDNN
/// does not fit the machine.
std::vector<Finding> check_machine(const Receipt& receipt, const Machine& machine);

/// Whether the toolkit has the version and components that a Python environment or a program needs.
Finding check_needs(const sys::Path& root, const Receipt& receipt, const probe::Needs& needs);

}  // namespace minictk::doctor
