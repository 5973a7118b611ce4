#pragma once

#include <map>

#include "minictk/minictk.hpp"
#include "ops/foreign_policy.hpp"
#include "ops/session.hpp"
#include "ops/wanted.hpp"
#include "prefix/prefix.hpp"

namespace minictk::ops {

struct Change {
    bool was_needed = false;
    std::map<std::string, Component::Status>
        statuses;  ///< of every component that the prefix now has, by label
};

/// Stages, assembles and commits what is wanted, unless the prefix already holds it. With no `prefix`, only
/// finds out what would be done.
Change change_prefix(Session& session, const Wanted& wanted, const ForeignPolicy& policy,
                     prefix::Prefix* prefix, prefix::Disk& disk);

}  // namespace minictk::ops
