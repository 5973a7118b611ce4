#pragma once

#include <string>

#include "model/entry.hpp"
#include "model/platform.hpp"

namespace minictk::layout {

/// Whether the entry, with its path in the prefix, is a file that goes through `relocate_pkg_config`.
bool is_pkg_config(const Entry& entry, Platform platform);

/// Makes the `.pc` file at `path` find the prefix from its own place, name the folders that the archives
/// really have, and link. Doing so again changes nothing.
std::string relocate_pkg_config(std::string_view text, const RelativePath& path, Platform platform);

}  // namespace minictk::layout
