#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/formats/pins.hpp"

namespace minictk::spec {

/// A requested release whose manifest has not been fetched yet.
struct ReleaseName {
    std::string product;
    Version version;
};

/// Returns the pinned releases that "13.0", "13.x" or "latest" match, newest first, and throws if there are
/// none. A release that is written in full, such as "v13.0.2", need not be pinned.
std::vector<Version> matching_releases(std::string_view product, std::string_view text,
                                       const formats::Pins& pins);
/// Returns the newest of the `matching_releases`.
inline Version release_version(std::string_view product, std::string_view text, const formats::Pins& pins) {
    return matching_releases(product, text, pins).front();
}

/// Whether a version of CUDA such as "12.4", "12.x" or "latest" includes this release. False for text that is
/// not a version.
bool includes(std::string_view text, const Version& release);

/// Whether `text` spells `version` out, rather than leaving the choice to minictk.
bool is_spelt_out(std::string_view text, const Version& version);

/// Checks a product's name, and returns it in lower case.
std::string product_name(std::string_view text);

/// Returns the product's pinned versions, oldest first and without duplicates.
std::vector<Version> pinned_versions(std::string_view product, const formats::Pins& pins);
/// Returns a hint that names the pinned releases nearest to `version`.
std::string nearby_releases(std::string_view product, const Version& version, const formats::Pins& pins);

}  // namespace minictk::spec
