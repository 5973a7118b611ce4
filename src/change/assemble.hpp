#pragma once

#include "change/plan.hpp"
#include "layout/merge.hpp"
#include "prefix/stage.hpp"

namespace minictk::change {

/// A whole toolkit that is not in its prefix yet. The content of each file is in `texts`, in the stage, or
/// already in the prefix.
struct Assembly {
    Receipt receipt;
    std::map<Digest, std::string> texts;  ///< of the files that minictk writes itself
    std::set<RelativePath> damaged;       ///< as in `Plan`
    sys::Time now{};                      ///< the time that the receipt gives to changed files
    std::vector<layout::MergeWarning> warnings;
    std::vector<std::string> notes;  ///< on optional components that were left out
};

/// Lays the kept and the newly staged components out as one tree. It reads the prefix and changes nothing.
/// With `from_scratch`, other people's files and links there play no part.
Assembly assemble(const Plan& plan, InstalledComponents staged, prefix::Disk& disk, bool from_scratch,
                  sys::Time now);

}  // namespace minictk::change
