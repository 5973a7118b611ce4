#pragma once

#include <string>

#include "model/receipt.hpp"

namespace minictk::formats {

/// CycloneDX 1.6. It has no time, and its serial number follows from its content, so that one toolkit always
/// gives the same bytes.
std::string write_sbom(const Receipt& receipt);

}  // namespace minictk::formats
