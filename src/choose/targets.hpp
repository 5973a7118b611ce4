#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/platform.hpp"

namespace minictk::choose {

/// Those of the platforms in `names` that a `host` toolkit builds for, other than itself. Throws for one
/// that none of `hosts`, which has all that a lock file or mirror is for, can build for.
std::vector<Platform> targets_of(Platform host, const std::vector<Platform>& hosts,
                                 const std::vector<std::string>& names);

/// A warning if `platform` is for Arm servers and `machine` is a Jetson that has builds of its own.
std::optional<std::string> wrong_arm_builds(Platform platform, std::string_view machine);

}  // namespace minictk::choose
