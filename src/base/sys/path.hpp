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

/// Separates the folders of a search path such as PATH.
inline constexpr std::string_view path_separator = on_windows ? ";" : ":";

/// These convert between the system's paths and UTF-8. All strings in minictk are UTF-8.
Path native(std::string_view utf8);
std::string text(const Path& path);
/// As `native`, but replaces a leading `~/` with `home`, unless `home` is empty.
Path expand_home(std::string_view utf8, const Path& home);
Path below(const Path& root, const RelativePath& path);

/// Returns the error "cannot ACTION PATH: REASON", with the cause and the hint that suit `code`.
Error failure(std::string_view action, const Path& path, std::error_code code);

}  // namespace minictk::sys
