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
    std::vector<RelativePath> park;       ///< to move into the stage, as outdated or in the way
    std::vector<RelativePath> prune;      ///< folders to remove if they end up empty, innermost first
    std::vector<RelativePath> folders;    ///< to make, outermost first
    std::vector<std::string> overwrites;  ///< the foreign files in `park` whose content would be lost
    std::vector<std::string> edited;      ///< minictk's files in `park` that someone has edited
};

/// Returns the moves that turn the prefix into `next`. An entry that is the same in the current receipt is
/// kept as it is, unless it is in `damaged`.
Moves find_moves(Disk& disk, const Tree& next, const std::set<RelativePath>& damaged,
                 const Reporter& reporter);

/// Returns `next` with the modification times that make and ninja need in order to notice the change. Those
/// tools look only at times, and the times in an archive are older than any build.
///
/// A file whose content changes gets the time `now`, and so does the target of a changed link. An unchanged
/// file keeps its time. A new file keeps the archive's time, so that a fresh install is reproducible. With
/// `dates_new_files`, a new file gets `now` instead: a project's own copy may be replacing a deleted copy,
/// and builds made with that copy must become outdated.
Receipt with_times_of_change(Receipt next, Disk& disk, const std::set<RelativePath>& damaged,
                             bool dates_new_files, std::int64_t now);

// Changing a prefix file by file, for when its folder cannot be swapped. `roll_forward` and `roll_back` both
// work out from the disk how far the change has come, so each can continue after a run that was killed in the
// middle of either function.

/// Returns a file's size and time as text. A journal records this for each file that it is going to park, to
/// detect later changes.
std::string fingerprint(const sys::Status& status);

/// Carries out the journal's remaining moves. A file that has appeared or changed since the journal was
/// written is left alone: a warning names it, and the new receipt lists it as foreign.
void roll_forward(const formats::Journal& journal, const sys::Path& root, const sys::Path& stage,
                  const Reporter& reporter);
void roll_back(const formats::Journal& journal, const sys::Path& root, const sys::Path& stage);

}  // namespace minictk::prefix
