#pragma once

#include <string>
#include <vector>

#include "model/selection.hpp"

namespace minictk::choose {

/// What was added, removed and changed between two lock files, a line for each.
std::vector<std::string> lock_changes(const Selections& before, const Selections& after);

}  // namespace minictk::choose
