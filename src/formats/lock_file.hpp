#pragma once

#include <string>
#include <string_view>

#include "model/selection.hpp"

namespace minictk::formats {

std::string write_lock(const Selections& lock);
/// Takes keys and lists in any order, and returns them sorted.
Selections read_lock(std::string_view bytes, const std::string& origin);

}  // namespace minictk::formats
