#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/selection.hpp"

namespace minictk::formats {

/// An accepted hash of a release's manifest. A release can have several pins.
struct Pin {
    Release release;
    std::string evidence;
};

using Pins = std::vector<Pin>;

/// Reads a table of product, version and SHA-256, as an editor or a spreadsheet saves it. A row that cannot
/// be read is an error, never skipped: a pin that went missing would turn a refusal into a warning.
Pins read_pins(std::string_view bytes, const std::string& origin);
const Pins& builtin_pins();

/// Returns the pins file `bytes`, which may be empty, with a row for `pin` appended. The row uses the table's
/// existing columns.
std::string append_pin(std::string_view bytes, const std::string& origin, const Pin& pin);

}  // namespace minictk::formats
