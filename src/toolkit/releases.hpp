#pragma once

#include "minictk/minictk.hpp"
#include "spec/releases.hpp"
#include "toolkit/job.hpp"

// Releases and their pins. `product` is "cuda" or another product's name.
namespace minictk::toolkit {

/// Returns every archive that the product's release has, for the job's version and platform.
Selection list_release(Job& job, const std::string& product);
/// As `minictk::fit_releases`.
std::vector<ReleaseFit> fit_releases(Job& job);

struct PinCheck {
    spec::ReleaseName release;
    std::vector<std::string> expected;
    std::string actual;  ///< empty if the sources lack the release
};

/// Fetches each pinned manifest, bypassing the cache, and returns its expected and actual hashes. It uses the
/// user's pins, or else the built-in pins. An empty `versions` means all of the product's releases; if
/// `product` is empty too, it means every product's.
std::vector<PinCheck> check_pins(Session& session, const std::string& product,
                                 const std::vector<std::string>& versions);

/// Fetches a manifest without verifying it, and adds its hash to the pins file `file`. Returns the release,
/// and whether its pin is new in that file.
std::pair<Release, bool> add_pin(Session& session, const std::string& product, const std::string& version,
                                 const sys::Path& file);

}  // namespace minictk::toolkit
