#pragma once

#include <cstdint>
#include <set>

#include "prefix/disk.hpp"

namespace minictk::prefix {

/// `next`, with the times that its files must have for make and ninja to see what a change did. Those look
/// only at times, and an archive's are older than any build.
///
/// A file whose content changes gets the time `now`, and so does what a changed link leads to. A file whose
/// content stays keeps the time that it has. Any other keeps the archive's, so a fresh install is
/// reproducible.
Receipt with_times_of_change(Receipt next, Disk& disk, const std::set<RelativePath>& damaged,
                             std::int64_t now);

}  // namespace minictk::prefix
