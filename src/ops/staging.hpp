#pragma once

#include <vector>

#include "ops/pipeline.hpp"
#include "prefix/stage.hpp"

namespace minictk::ops {

/// Unpacks the components into the stage, and fills in each one's files and content hash.
/// Returns where each came from.
std::vector<Component::Status> stage_components(Session& session, Platform platform,
                                                const std::vector<InstalledComponent*>& components,
                                                prefix::Stage& stage);

}  // namespace minictk::ops
