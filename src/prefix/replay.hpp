#pragma once

#include "formats/journal.hpp"
#include "model/reporter.hpp"
#include "sys/path.hpp"

// Changing a prefix file by file, for where its folder cannot be swapped. Both functions work out from the
// disk how far the change has come, so either can follow a run that was killed in the middle of either.
namespace minictk::prefix {

void roll_forward(const formats::Journal& journal, const sys::Path& root, const sys::Path& stage,
                  const Reporter& reporter);
void roll_back(const formats::Journal& journal, const sys::Path& root, const sys::Path& stage);

}  // namespace minictk::prefix
