#pragma once

#include "formats/manifest.hpp"
#include "minictk/error.hpp"

namespace minictk::choose {

/// The error for a release that has nothing for the platform, or for the toolkit's CUDA major.
struct NoBuild : Error {
    NoBuild(const formats::Manifest& manifest, const std::string& message, const std::string& hint)
        : Error(ErrorKind::usage, message, hint), product(manifest.release().product) {}
    NoBuild(const formats::Manifest& manifest, Platform platform);

    std::string product;
};

/// The version after the last "cuda" in `text`, as in `cuda12` or `x-9.27.0_cuda13.4-archive.zip`.
std::optional<Version> cuda_named_in(std::string_view text);

/// The build of a component that suits the toolkit `cuda`. The manifest must have it for the platform.
/// Throws if every build is for another CUDA major.
Artifact pick_build(const formats::Manifest& manifest, const std::string& component, Platform platform,
                    const Version& cuda);

}  // namespace minictk::choose
