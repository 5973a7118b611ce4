#pragma once

#include <map>
#include <vector>

#include "acquire/session.hpp"
#include "change/plan.hpp"
#include "minictk/minictk.hpp"
#include "prefix/stage.hpp"

namespace minictk::change {

struct StagedComponents {
    InstalledComponents components;                     ///< each file with the path that it wants
    std::map<std::string, Component::Status> statuses;  ///< where each came from, by label
};

/// Unpacks the components that are to be fetched into the stage.
StagedComponents stage_components(Session& session, const Plan& plan, prefix::Stage& stage);

}  // namespace minictk::change
