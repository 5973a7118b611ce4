#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace minictk {

/// Whether `pattern` matches the path or a folder above it. `*` matches any run of characters, `/` included,
/// `?` any one, and `[a-z]` or `[!a-z]` one of a set.
bool glob_matches(std::string_view pattern, std::string_view path);
bool any_glob_matches(const std::vector<std::string>& patterns, std::string_view path);

/// The one spelling of a pattern that `lib/x`, `/lib/x` and `./lib/x` share.
std::string tidy_glob(std::string_view pattern);

}  // namespace minictk
