#pragma once

#include <string_view>

#include "sys/machine.hpp"

namespace minictk::sys {

/// Lowers `machine` to the limits of the control groups, version 1 or 2, that `membership` (the text of
/// /proc/self/cgroup) names below `mount`, and to those of their parents.
Resources within_cgroups(Resources machine, std::string_view membership, const Path& mount);

}  // namespace minictk::sys
