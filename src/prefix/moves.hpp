#pragma once

#include <set>
#include <string>
#include <vector>

#include "prefix/disk.hpp"

namespace minictk::prefix {

/// The difference between a prefix and the tree that it should hold.
struct Moves {
    std::vector<Entry> keep;              ///< what stays as it is, and every empty folder
    std::vector<Entry> write;             ///< files and links
    std::vector<RelativePath> park;       ///< to be moved away, since it is outdated or in the way
    std::vector<RelativePath> prune;      ///< folders to remove if they end up empty, innermost first
    std::vector<RelativePath> folders;    ///< to make, outermost first
    std::vector<std::string> overwrites;  ///< other people's files, with other content, that `park` holds
    std::vector<std::string> edited;      ///< minictk's files that `park` holds and someone has changed
};

/// What has not changed in the receipt is kept as it is, unless it is among `damaged`.
Moves find_moves(Disk& disk, const Tree& next, const std::set<RelativePath>& damaged,
                 const Reporter& reporter);

}  // namespace minictk::prefix
