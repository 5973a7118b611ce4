#pragma once

#include <string>
#include <vector>

#include "choose/variant.hpp"

namespace minictk::choose {

struct Query {
    Platform platform;
    std::vector<std::string> components;  ///< as the user wrote them; none means `mini`
    bool no_deps = false;
    std::vector<Platform> targets;
    FileSet file_set = FileSet::all;
    /// When adding to a prefix that has a receipt: its version and its components.
    std::optional<Version> toolkit;
    std::vector<Artifact> installed;
};

struct Choice {
    Selection selection;
    std::vector<std::string> notes;
};

/// Picks the archives. `manifests` has CUDA's first; every other adds its product's default components.
/// Throws `NoBuild` where another release of one of them might do.
Choice components(const Query& query, const std::vector<formats::Manifest>& manifests);

}  // namespace minictk::choose
