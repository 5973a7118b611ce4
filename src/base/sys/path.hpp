#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

#include "base/relative_path.hpp"
#include "minictk/error.hpp"

namespace minictk::sys {

using Path = std::filesystem::path;

#ifdef _WIN32
inline constexpr bool on_windows = true;
#else
inline constexpr bool on_windows = false;
#endif

/// Between the folders of a search path such as PATH.
inline constexpr std::string_view path_separator = on_windows ? ";" : ":";

/// These convert between the system's paths and UTF-8, which all strings in minictk are.
Path native(std::string_view utf8);
std::string text(const Path& path);
/// `native`, with a leading `~/` taken for `home`, if there is one.
Path expand_home(std::string_view utf8, const Path& home);
Path below(const Path& root, const RelativePath& path);

/// "cannot ACTION PATH: REASON", with the cause and any hint that the reason suggests.
Error failure(std::string_view action, const Path& path, std::error_code code);

}  // namespace minictk::sys
