#pragma once

#include <optional>
#include <string>
#include <vector>

#include "minictk/error.hpp"
#include "model/formats/manifest.hpp"
#include "model/platform.hpp"
#include "model/selection.hpp"
#include "spec/spec.hpp"

namespace minictk::resolve {

/// The error for a release that has nothing for the platform, or for the toolkit's CUDA major.
struct NoBuild : Error {
    NoBuild(const formats::Manifest& manifest, const std::string& message, const Hint& hint)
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

struct Query {
    Platform platform;
    std::vector<spec::Requirement> components;  ///< none means `mini`
    bool no_deps = false;
    std::vector<Platform> targets;
    FileSet file_set = FileSet::all;
    /// When adding to a prefix that has a receipt: its version and its components.
    std::optional<Version> toolkit;
    std::vector<Artifact> installed;
    std::vector<Platform> hosts;  ///< all that the request is for, if it is for several
};

struct Choice {
    Selection selection;
    std::vector<std::string> notes;
};

/// Picks the archives. `manifests` has CUDA's first; every other adds its product's default components.
/// Throws `NoBuild` where another release of one of them might do.
Choice components(const Query& query, const std::vector<formats::Manifest>& manifests);

/// Throws for a name that `components` would refuse, as far as that shows with no manifest.
void check_names(const spec::Spec& spec, const Version& release);

/// Those of the platforms in `names` that a `host` toolkit builds for, other than itself. Throws for one
/// that none of `hosts`, which has all that a lock file or mirror is for, can build for.
std::vector<Platform> targets_of(Platform host, const std::vector<Platform>& hosts,
                                 const std::vector<spec::Requirement>& names);

/// A warning if `platform` is for Arm servers and `machine` is a Jetson that has builds of its own.
std::optional<std::string> wrong_arm_builds(Platform platform, std::string_view machine);

/// `mini-ctk-VERSION-PLATFORM-<hash of the components>-m<hash of the manifest>`; see docs/reference/cache.md.
/// A lock file can be edited apart from its manifests, so with `from_lock` every archive's hashes count too.
std::string cache_key(const Selection& selection, bool from_lock = false);

}  // namespace minictk::resolve
