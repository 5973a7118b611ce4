#pragma once

#include <string>
#include <string_view>

#include "model/relative_path.hpp"

namespace minictk::layout {

/// Whether `pattern` matches the path or a folder above it. `*` matches any run of characters, `/` included,
/// `?` any one, and `[a-z]` or `[!a-z]` one of a set.
bool glob_matches(std::string_view pattern, const RelativePath& path);

/// The one spelling of a pattern that `lib/x`, `/lib/x` and `./lib/x` share.
std::string tidy_glob(std::string_view pattern);

}  // namespace minictk::layout
