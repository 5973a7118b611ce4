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
    /// Returns null if the cache is turned off.
    cache::Cache* cache() { return cache_ ? &*cache_ : nullptr; }

    /// From now on, each file gets only one attempt. Use it for work that the operation can do without.
    void stop_retrying() { settings_.retries = 0; }
    /// A dry run stores nothing: no manifest in the cache, and no lock file.
    bool is_dry_run = false;

    /// The user's own pins.
    [[nodiscard]] const formats::Pins& own_pins() const { return own_pins_; }
    [[nodiscard]] formats::Pins all_pins() const;

    /// How much may be done at once, within the limits of the machine and of the process.
    struct Budget {
        unsigned jobs = 1;    ///< how many archives to decode at once
        int window_log = 27;  ///< zstd's window when packing, as a power of two
        /// How many archives may be open at once: being fetched, waiting or being decoded. Each holds
        /// two descriptors.
        unsigned open_archives = 2;
    };
    /// Set `has_packs` if packs will be read or written even when the cache does not store packs.
    [[nodiscard]] Budget budget(bool has_packs = false) const;

private:
    Settings settings_;
    Reporter& reporter_;
    acquire::Fetcher fetcher_;
    std::optional<cache::Cache> cache_;
    formats::Pins own_pins_;
};

}  // namespace minictk
