#pragma once

#include <optional>

#include "base/errors.hpp"
#include "fetch/acquire/fetcher.hpp"
#include "fetch/cache/cache.hpp"
#include "model/formats/pins.hpp"

namespace minictk {

/// What the steps of one operation share. Making one opens no connection and writes nothing.
class Session {
public:
    /// `reporter` must outlive this.
    Session(Settings settings, Reporter& reporter);

    [[nodiscard]] const Settings& settings() const { return settings_; }
    Reporter& reporter() { return reporter_; }
    acquire::Fetcher& fetcher() { return fetcher_; }
    /// Null if there is none.
    cache::Cache* cache() { return cache_ ? &*cache_ : nullptr; }

    /// Goes on with one attempt at each file, for work that the operation can do without.
    void stop_retrying() { settings_.retries = 0; }
    /// A dry run stores nothing: no manifest in the cache, and no lock file.
    bool is_dry_run = false;

    /// The user's own pins.
    [[nodiscard]] const formats::Pins& own_pins() const { return own_pins_; }
    [[nodiscard]] formats::Pins all_pins() const;

    /// How much may be done at once, within the limits of the machine and of the process.
    struct Budget {
        unsigned jobs = 1;           ///< archives to decode at once
        int window_log = 27;         ///< of zstd, when packing
        unsigned open_archives = 2;  ///< being fetched, waiting or being decoded; each holds two descriptors
    };
    /// With `has_packs`, packs will be read or written even if the cache keeps none.
    [[nodiscard]] Budget budget(bool has_packs = false) const;

private:
    Settings settings_;
    Reporter& reporter_;
    acquire::Fetcher fetcher_;
    std::optional<cache::Cache> cache_;
    formats::Pins own_pins_;
};

}  // namespace minictk
