#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace minictk::cli {

/// `text` as one line, with all that a terminal or a CI runner would take for a command escaped.
std::string printable(std::string_view text);

/// Rows with their columns lined up, each cell printable.
std::string table(const std::vector<std::vector<std::string>>& rows);

}  // namespace minictk::cli
