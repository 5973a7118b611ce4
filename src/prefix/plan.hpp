#pragma once

#include <set>
#include <string>
#include <vector>

#include "prefix/disk.hpp"

namespace minictk::prefix {

/// The difference between a prefix and the tree that it should hold.
struct Plan {
    std::vector<Entry> keep;              ///< with every empty folder
    std::vector<Entry> write;             ///< files and links
    std::vector<RelativePath> park;       ///< what is outdated or in the way
    std::vector<RelativePath> prune;      ///< innermost first
    std::vector<RelativePath> folders;    ///< to make, outermost first
    std::vector<std::string> overwrites;  ///< other people's files, with other content, that `park` holds
};

/// What has not changed in the receipt is kept as it is, unless it is among `damaged`.
Plan make_plan(Disk& disk, const Tree& next, const std::set<RelativePath>& damaged, const Reporter& reporter);

}  // namespace minictk::prefix
