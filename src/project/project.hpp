#pragma once

#include "model/formats/pins.hpp"
#include "project/file.hpp"

namespace minictk::intent {

Project load_project(const std::filesystem::path& file);

/// Throws, with the file and the line, if a version, product or platform is not understood. It asks no
/// source.
void check_values(const Project& project, const formats::Pins& pins);

}  // namespace minictk::intent
