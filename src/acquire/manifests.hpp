#pragma once

#include <variant>

#include "acquire/fetcher.hpp"
#include "acquire/trust.hpp"
#include "cache/cache.hpp"
#include "formats/manifest.hpp"

namespace minictk::acquire {

/// A manifest's bytes, not yet parsed.
struct RawManifest {
    std::string bytes;
    std::string origin;
};

/// Fetches from each source in turn until one has a manifest that `trust`, if given, does not refuse.
std::variant<RawManifest, Error> fetch_manifest(Fetcher& fetcher, const choose::ReleaseName& release,
                                                const Trust* trust);

/// From the cache where that is allowed, or else from the sources; parsed only once `trust` has passed it.
/// `cache` may be null, and is written only with `may_store`.
std::variant<formats::Manifest, Error> obtain_manifest(Fetcher& fetcher, const choose::ReleaseName& release,
                                                       const Trust& trust, cache::Cache* cache,
                                                       bool may_store);

}  // namespace minictk::acquire
