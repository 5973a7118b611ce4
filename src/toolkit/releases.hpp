#pragma once

#include "minictk/minictk.hpp"
#include "spec/releases.hpp"
#include "toolkit/job.hpp"

// Releases and their pins. `product` is "cuda" or another product's name.
namespace minictk::toolkit {

/// Every archive that the job's version of the product has for its platform.
Selection list_release(Job& job, const std::string& product);
/// As `minictk::fit_releases`.
std::vector<ReleaseFit> fit_releases(Job& job);

struct PinCheck {
    spec::ReleaseName release;
    std::vector<std::string> expected;
    std::string actual;  ///< empty if the sources lack the release
};

/// Fetches the pinned manifests, past the cache. The pins are the user's, or else the built-in ones. No
/// `versions` means all of the product's, and an empty `product` as well means every product's.
std::vector<PinCheck> check_pins(Session& session, const std::string& product,
                                 const std::vector<std::string>& versions);

/// Fetches a manifest on trust, and adds its hash to the pins file `file`. Also returns whether it is new
/// there.
std::pair<Release, bool> add_pin(Session& session, const std::string& product, const std::string& version,
                                 const sys::Path& file);

}  // namespace minictk::toolkit
