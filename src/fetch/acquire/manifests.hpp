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

/// The hashes that one release's manifest may have, and whether another hash is an error or a warning. This
/// implements the table in docs/reference/trust.md.
class Trust {
public:
    /// `own` has the user's pins. For a release that they cover, they replace the built-in pins.
    Trust(const spec::ReleaseName& release, const formats::Pins& own, const Settings& settings,
          bool is_nvidias_release);

    [[nodiscard]] const std::vector<Digest>& pins() const { return pins_; }
    /// Whether the pins are enough to identify the manifest, so that a cached copy can be used.
    [[nodiscard]] bool is_known_by_pin() const { return is_known_by_pin_; }

    struct Objection {
        bool is_fatal = false;  ///< false for a warning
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

/// Tries each source in turn, and returns the first manifest that `trust` does not refuse.
/// `trust` may be null.
std::variant<RawManifest, Error> fetch_manifest(Fetcher& fetcher, const spec::ReleaseName& release,
                                                const Trust* trust);

/// Returns the manifest from the cache where that is allowed, and otherwise from the sources. The manifest is
/// parsed only after `trust` has accepted it. `cache` may be null, and is written only if `may_store` is set.
std::variant<formats::Manifest, Error> obtain_manifest(Fetcher& fetcher, const spec::ReleaseName& release,
                                                       const Trust& trust, cache::Cache* cache,
                                                       bool may_store);

}  // namespace minictk::acquire
