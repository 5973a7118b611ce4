#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "fetch/acquire/fetcher.hpp"
#include "fetch/cache/cache.hpp"
#include "minictk/error.hpp"
#include "minictk/options.hpp"
#include "model/formats/manifest.hpp"
#include "model/formats/pins.hpp"
#include "spec/releases.hpp"

namespace minictk::acquire {

/// What one release's manifest must hash to, and what follows otherwise: the table in
/// docs/reference/trust.md.
class Trust {
public:
    /// `own` are the user's pins, which take the place of the built-in ones for their releases.
    Trust(const spec::ReleaseName& release, const formats::Pins& own, const Settings& settings,
          bool is_nvidias_release);

    [[nodiscard]] const std::vector<Digest>& pins() const { return pins_; }
    /// Whether the pins alone say which manifest this is, so that one from the cache can be used.
    [[nodiscard]] bool is_known_by_pin() const { return is_known_by_pin_; }

    struct Objection {
        bool is_fatal = false;  ///< or else a warning
        std::string problem;
        Hint hint;
    };
    [[nodiscard]] std::optional<Objection> judge(const Digest& actual) const;

private:
    bool is_cuda_;
    std::vector<Digest> pins_;
    bool are_own_ = false;
    bool is_known_by_pin_ = false;
    bool mismatch_is_fatal_ = false;
    bool no_pin_is_fatal_ = false;
    bool require_pin_;
};

/// A manifest's bytes, not yet parsed.
struct RawManifest {
    std::string bytes;
    std::string origin;
};

/// Fetches from each source in turn until one has a manifest that `trust`, if given, does not refuse.
std::variant<RawManifest, Error> fetch_manifest(Fetcher& fetcher, const spec::ReleaseName& release,
                                                const Trust* trust);

/// From the cache where that is allowed, or else from the sources; parsed only once `trust` has passed it.
/// `cache` may be null, and is written only with `may_store`.
std::variant<formats::Manifest, Error> obtain_manifest(Fetcher& fetcher, const spec::ReleaseName& release,
                                                       const Trust& trust, cache::Cache* cache,
                                                       bool may_store);

}  // namespace minictk::acquire
