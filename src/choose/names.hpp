#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace minictk::choose {

/// The items of lists separated by commas, spaces or line ends.
std::vector<std::string> split_lists(const std::vector<std::string>& lists);

/// The identity (see `Catalog::identity`) that a full, short or hyphenated name stands for, in any case.
/// It may be one of the catalog's or of `keys`. Any other name is a usage error with a suggestion.
std::string component_identity(std::string_view name, const std::vector<std::string>& keys);

/// The candidate that `word` is most likely a misspelling of.
std::optional<std::string> closest(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace minictk::choose
