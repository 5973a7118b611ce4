#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "base/reporter.hpp"
#include "base/sys/folder.hpp"
#include "install/prefix/disk.hpp"
#include "model/formats/documents.hpp"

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

/// `next`, with the times that its files must have for make and ninja to see what a change did. Those look
/// only at times, and an archive's are older than any build.
///
/// A file whose content changes gets the time `now`, and so does what a changed link leads to. A file whose
/// content stays keeps the time that it has. A new file keeps the archive's time, so that a fresh install is
/// reproducible, unless `dates_new_files` is set: a project's own copy may take the place of a deleted one.
Receipt with_times_of_change(Receipt next, Disk& disk, const std::set<RelativePath>& damaged,
                             bool dates_new_files, std::int64_t now);

// Changing a prefix file by file, for where its folder cannot be swapped. Both functions work out from the
// disk how far the change has come, so either can follow a run that was killed in the middle of either.

/// What a journal records of a file that it is going to park.
std::string fingerprint(const sys::Status& status);

/// A file that has appeared or changed since the journal was written is left alone: a warning names it, and
/// the new receipt lists it as someone else's.
void roll_forward(const formats::Journal& journal, const sys::Path& root, const sys::Path& stage,
                  const Reporter& reporter);
void roll_back(const formats::Journal& journal, const sys::Path& root, const sys::Path& stage);

}  // namespace minictk::prefix
