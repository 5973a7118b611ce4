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
/// Reads what a request needs, which is either manifests or a lock file, so that selecting from it for one
/// platform after another needs no source.
class Selector {
public:
    Selector(Session& session, Request request, bool may_store);

    /// With `onto`, for adding to that prefix: a dependency that it has is left out.
    [[nodiscard]] Selection select(Platform platform, const Receipt* onto = nullptr) const;
    /// For each platform, sorted by name. With none, for all of the lock file's, or else for this machine's.
    [[nodiscard]] Selections select_each(const std::vector<std::string>& platforms) const;
    [[nodiscard]] std::string cache_key(const Selection& selection) const;
    /// For a lock file, this fetches the manifests with exactly its hashes, whatever the pins say.
    [[nodiscard]] std::vector<formats::Manifest> manifests() const;

private:
    Session& session_;
    Request request_;
    std::vector<formats::Manifest> manifests_;
    Selections lock_;
};

}  // namespace minictk::ops
