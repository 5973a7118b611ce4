#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/relative_path.hpp"

namespace minictk::formats {

/// A change to a prefix, written down before it starts, in the order of its steps. It is never updated:
/// a later run sees how far the change has come from where each file now lies.
struct Journal {
    struct Move {
        RelativePath from;  ///< in the stage
        RelativePath to;
    };

    std::vector<RelativePath> park;     ///< to move into the stage, from where a rollback can fetch them
    std::vector<RelativePath> prune;    ///< folders to remove if that empties them, innermost first
    std::vector<RelativePath> folders;  ///< folders to make, outermost first
    std::vector<Move> place;            ///< the last is the receipt
    /// For each of `park`, a fingerprint of what was there, so that a later arrival is not taken for it.
    /// Journals of the first release have none.
    std::vector<std::string> park_states;
};

std::string write_journal(const Journal& journal);
Journal read_journal(std::string_view bytes, const std::string& origin);

}  // namespace minictk::formats
