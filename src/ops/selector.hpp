#pragma once

#include <vector>

#include "choose/releases.hpp"
#include "formats/manifest.hpp"
#include "model/receipt.hpp"
#include "ops/session.hpp"

// From a request to a selection.
namespace minictk::ops {

/// The named platform, or this machine's.
Platform platform_of(const std::string& name);

/// The release that `text` stands for. Says so where it chooses one.
choose::WantedRelease choose_release(Session& session, const std::string& product, const std::string& text);

/// The verified manifests, which go into the cache only with `may_store`.
std::vector<formats::Manifest> obtain_manifests(Session& session,
                                                const std::vector<choose::WantedRelease>& releases,
                                                bool may_store);
/// The manifests with exactly the lock file's hashes, whatever the pins say.
std::vector<formats::Manifest> locked_manifests(Session& session, const Selections& lock);

/// Fetches what a request needs in order to be resolved, so that resolving it again is quick and needs no
/// source.
class Selector {
public:
    Selector(Session& session, Request request, bool may_store);

    /// A request has either a lock file or manifests.
    [[nodiscard]] const Selections& lock() const { return lock_; }
    [[nodiscard]] const std::vector<formats::Manifest>& manifests() const { return manifests_; }
    /// With `onto`, for adding to that prefix: a dependency that it has is left out.
    [[nodiscard]] Selection select(Platform platform, const Receipt* onto = nullptr) const;
    [[nodiscard]] std::string cache_key(const Selection& selection) const;

private:
    Session& session_;
    Request request_;
    std::vector<formats::Manifest> manifests_;
    Selections lock_;
};

}  // namespace minictk::ops
