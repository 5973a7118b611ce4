#pragma once

#include <vector>

#include "acquire/session.hpp"
#include "formats/manifest.hpp"
#include "model/receipt.hpp"

// From a request to a selection. This fetches manifests or reads a lock file; `choose` does the choosing.
namespace minictk::ops {

/// The named platform, or this machine's.
Platform platform_of(const std::string& name);

struct SelectOptions {
    /// None means all of the lock file's, or else this machine's.
    std::vector<std::string> platforms;
    /// The receipt of the prefix that is being added to. A dependency that it has is left out.
    const Receipt* onto = nullptr;
    bool may_store = true;  ///< whether manifests go into the cache, and a project's lock file is written
    std::vector<Release> preferred;  ///< these are kept where the request allows them
};

struct Selected {
    Selections selections;                     ///< sorted by the platform's name
    std::vector<formats::Manifest> manifests;  ///< none if they come from a lock file
};

Selected select(Session& session, const Request& request, const SelectOptions& options);

/// As `select`, for the one platform that the request names.
Selection select_one(Session& session, const Request& request, SelectOptions options = {});

/// The manifests with exactly these hashes, whatever the pins say.
std::vector<formats::Manifest> manifests_of(Session& session, const std::vector<Release>& releases);

inline bool is_locked(const Request& request) {
    return !request.lock.empty() || !request.project.empty();
}

/// Throws if the request's versions or products are not understood. It asks no source.
void check_versions(Session& session, const Request& request);

}  // namespace minictk::ops
