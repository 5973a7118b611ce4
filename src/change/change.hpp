#pragma once

#include <map>

#include "acquire/session.hpp"
#include "change/foreign_policy.hpp"
#include "change/plan.hpp"
#include "minictk/minictk.hpp"
#include "prefix/prefix.hpp"

namespace minictk::change {

struct Change {
    bool was_needed = false;
    std::map<std::string, Component::Status>
        statuses;  ///< of every component that the prefix now has, by label
};

/// Stages, assembles and commits what is wanted, unless the prefix already holds it. With no `prefix`, only
/// finds out what would be done.
Change change_prefix(Session& session, const Plan& plan, const ForeignPolicy& policy, prefix::Prefix* prefix,
                     prefix::Disk& disk);

}  // namespace minictk::change
