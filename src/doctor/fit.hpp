#pragma once

#include "minictk/toolkit.hpp"
#include "model/machine.hpp"
#include "probe/needs.hpp"

// Whether a toolkit fits the machine, and what it is meant for.
namespace minictk::doctor {

/// The driver's finding, and then one for each GPU that the toolkit or its cuDNN does not fit.
std::vector<Finding> check_machine(const Receipt& receipt, const Machine& machine);

Finding check_needs(const sys::Path& root, const Receipt& receipt, const probe::Needs& needs);

}  // namespace minictk::doctor
