#pragma once

#include <map>
#include <vector>

#include "minictk/minictk.hpp"
#include "ops/session.hpp"
#include "ops/wanted.hpp"
#include "prefix/stage.hpp"

namespace minictk::ops {

struct StagedComponents {
    InstalledComponents components;                     ///< each file with the path that it wants
    std::map<std::string, Component::Status> statuses;  ///< where each came from, by label
};

/// Unpacks the components that are to be fetched into the stage.
StagedComponents stage_components(Session& session, const Wanted& wanted, prefix::Stage& stage);

}  // namespace minictk::ops
