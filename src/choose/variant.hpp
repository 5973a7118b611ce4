#pragma once

#include "formats/manifest.hpp"

namespace minictk::choose {

/// The build of a component that suits the toolkit `cuda`. The manifest must have it for the platform.
/// Throws if every build is for another CUDA major.
Artifact pick_build(const formats::Manifest& manifest, const std::string& component, Platform platform,
                    const Version& cuda);

}  // namespace minictk::choose
