#pragma once

#include "base/json/json.hpp"
#include "support/process.hpp"

namespace minictk::test {

/// Standard output as one JSON document. Throws, showing the whole run, if it failed or printed anything
/// else.
JsonView json(const Result& result);
/// The sorted names in the `components` of `json(result)`.
Strings component_names(const Result& result);
/// How many of the lines of `text` contain `part`.
std::size_t lines_with(const std::string& text, const std::string& part);

}  // namespace minictk::test
