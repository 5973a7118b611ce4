#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace minictk::choose {

/// The items of lists separated by commas, spaces or line ends.
std::vector<std::string> split_lists(const std::vector<std::string>& lists);

/// The identity (see `Catalog::identity`) that a full, short or hyphenated name stands for, in any case.
/// It may be one of the catalog's or of `keys`. Any other name is a usage error with a suggestion.
std::string component_identity(std::string_view name, const std::vector<std::string>& keys);

}  // namespace minictk::choose
