#pragma once

#include "formats/journal.hpp"
#include "sys/folder.hpp"
#include "work/reporter.hpp"

// Changing a prefix file by file, for where its folder cannot be swapped. Both functions work out from the
// disk how far the change has come, so either can follow a run that was killed in the middle of either.
namespace minictk::prefix {

/// What a journal records of a file that it is going to park.
std::string fingerprint(const sys::Status& status);

/// A file that has appeared or changed since the journal was written is left alone: a warning names it, and
/// the new receipt lists it as someone else's.
void roll_forward(const formats::Journal& journal, const sys::Path& root, const sys::Path& stage,
                  const Reporter& reporter);
void roll_back(const formats::Journal& journal, const sys::Path& root, const sys::Path& stage);

}  // namespace minictk::prefix
