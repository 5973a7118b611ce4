#pragma once

#include <map>
#include <set>

#include "minictk/minictk.hpp"
#include "ops/session.hpp"
#include "prefix/prefix.hpp"

namespace minictk::ops {

/// Replace, add, remove and repair all come down to this: a wanted set of components for a prefix.
struct Change {
    Receipt next;                    ///< the components to fetch have no files yet
    std::set<std::string> to_fetch;  ///< by name
    std::set<RelativePath> damaged;  ///< to be written again, though the receipt has not changed
    bool evicts_strangers = false;   ///< nothing but the new tree stays
    bool may_overwrite = false;      ///< other people's files give way to components' files
    bool is_protected = false;       ///< the folder itself must stay, with any empty folders in it
};

/// Whether the prefix differs from what the change asks for.
bool is_needed(const Change& change, const std::optional<Receipt>& old,
               const std::vector<prefix::Stranger>& strangers);

/// Fetches, merges and commits. Returns where each fetched component came from.
std::map<std::string, Component::Status> apply(Session& session, Change change, prefix::Prefix& prefix,
                                               const prefix::Disk& before);

}  // namespace minictk::ops
