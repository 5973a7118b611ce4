#pragma once

#include <string>
#include <string_view>

#include "model/receipt.hpp"

namespace minictk::formats {

/// A receipt holds no host or absolute path, so that a fresh install always gives the same bytes.
std::string write_receipt(const Receipt& receipt);
Receipt read_receipt(std::string_view bytes, const std::string& origin);

/// The `version.json` of NVIDIA's installer.
std::string write_version_json(const Version& cuda, const InstalledComponents& components);

}  // namespace minictk::formats
