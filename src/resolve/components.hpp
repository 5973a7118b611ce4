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

/// Returns the component's build that suits the toolkit version `cuda`. The manifest must list the component
/// for the platform. Throws if every build is for another CUDA major.
Artifact pick_build(const formats::Manifest& manifest, const std::string& component, Platform platform,
                    const Version& cuda);

struct Query {
    Platform platform;
    std::vector<spec::Requirement> components;  ///< empty means `mini`
    bool no_deps = false;
    std::vector<Platform> targets;
    FileSet file_set = FileSet::all;
    /// When adding to a prefix that has a receipt, these two hold that toolkit's version and components.
    std::optional<Version> toolkit;
    std::vector<Artifact> installed;
    std::vector<Platform> hosts;  ///< all the request's host platforms, if it has several
};

struct Choice {
    Selection selection;
    std::vector<std::string> notes;
};

/// Picks the archives. The first of `manifests` is CUDA's, and each further manifest adds its
/// product's default components. Throws `NoBuild` for a failure that another release of that
/// manifest's product might avoid.
Choice components(const Query& query, const std::vector<formats::Manifest>& manifests);

/// Throws for a name that `components` would refuse, as far as that can be known without a manifest.
void check_names(const spec::Spec& spec, const Version& release);

/// Returns the platforms in `names` that a toolkit for `host` can cross-compile for, not counting `host`
/// itself. `hosts` lists every host platform of the lock file or mirror. Throws for a platform that no host
/// can build for.
std::vector<Platform> targets_of(Platform host, const std::vector<Platform>& hosts,
                                 const std::vector<spec::Requirement>& names);

/// Returns a warning if `platform` is for Arm servers but `machine` is a Jetson that needs the Tegra builds.
std::optional<std::string> wrong_arm_builds(Platform platform, std::string_view machine);

/// Returns `mini-ctk-VERSION-PLATFORM-<hash of the components>-m<hash of the manifest>`; see
/// docs/reference/cache.md. An edited lock file can differ from its manifests, so with `from_lock` the key
/// also covers each archive's hash.
std::string cache_key(const Selection& selection, bool from_lock = false);

}  // namespace minictk::resolve
