#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json/json.hpp"
#include "minictk/minictk.hpp"
#include "minictk/toolkit.hpp"

// Text for a terminal, a table or a shell.
namespace minictk::cli {

/// `text` as one line, with all that a terminal or a CI runner would take for a command escaped.
std::string printable(std::string_view text);

/// Rows with their columns lined up, each cell printable.
std::string table(const std::vector<std::vector<std::string>>& rows);

// How the commands show a component.

/// The fields of a component that `components` and `list` both print.
Json archive_fields(const Component& component);

/// The fields that say which of an archive's files are installed, and for which platform; none if that is all
/// of them, for the toolkit's own.
Json extent_fields(const Component& component);

/// A component's name, with its platform unless that is the toolkit's.
std::string name_of(const Component& component);

/// As `name_of`, for a table: it also says if only some of the files are installed.
std::string label_of(const Component& component);

/// `text` as one word of `sh`, `fish` or `powershell`.
std::string quote(std::string text, std::string_view shell);

/// Code that makes the changes in `sh`, `fish` or `powershell`.
std::string shell_script(const Environment& environment, std::string_view shell);

/// Code that takes back the changes of the last such script, if there was one.
std::string unset_script(std::string_view shell);

}  // namespace minictk::cli
