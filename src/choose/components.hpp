#pragma once

#include <string>
#include <vector>

#include "formats/manifest.hpp"
#include "minictk/error.hpp"

namespace minictk::choose {

struct Query {
    Platform platform;
    std::vector<std::string> components;  ///< as the user wrote them; none means `mini`
    bool no_deps = false;
    /// When adding to a prefix that has a receipt: its version and its components.
    std::optional<Version> toolkit;
    std::vector<Artifact> installed;
};

struct Choice {
    Selection selection;
    std::vector<std::string> notes;
};

/// Picks the archives. `manifests` has CUDA's first; every other adds its product's default components.
Choice components(const Query& query, const std::vector<formats::Manifest>& manifests);

/// The error for a release that has nothing for the platform.
Error no_build_for(const formats::Manifest& manifest, Platform platform);

}  // namespace minictk::choose
