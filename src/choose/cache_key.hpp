#pragma once

#include <string>

#include "model/selection.hpp"

namespace minictk::choose {

/// `mini-ctk-VERSION-PLATFORM-<hash of the components>-m<hash of the manifest>`; see docs/cache.md.
/// A lock file can be edited apart from its manifests, so with `from_lock` every archive's hashes count too.
std::string cache_key(const Selection& selection, bool from_lock = false);

}  // namespace minictk::choose
