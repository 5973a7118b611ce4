#pragma once

#include <variant>
#include <vector>

#include "fetch/acquire/session.hpp"
#include "fetch/archive/unpacker.hpp"
#include "minictk/component.hpp"

namespace minictk::unpack {

/// Somewhere that can give an archive's files. Providers are tried in order: when one lacks the archive or
/// fails, the next is asked.
struct Provider {
    /// `is_stale` means that the cache has a pack which will not do, and may be replaced.
    struct Absent {
        bool is_stale = false;
    };
    /// The cache has a pack that disagrees with the lock file. It may be replaced too.
    struct Unusable {
        Error why;
    };
    enum class Remote { archive, pack };  ///< a source should have it
    /// The last two alternatives are the archive itself and a pack that was made of it.
    using Found =
        std::variant<Absent, Unusable, Remote, archive::VerifiedArchive, std::unique_ptr<archive::Unpacker>>;

    Component::Status status = Component::Status::cached;
    /// Whether taking the archive from here leads to a new cache entry, which only one run should make.
    bool fills_cache = false;
    /// A quick look, with no connection. False means that it certainly does not have the archive.
    std::function<bool(const Artifact&)> may_have;
    /// A pack gives only the files that the filter picks.
    std::function<Found(const Artifact&, const EntryFilter&)> find;
    /// Told why the provider is being passed over. The last provider has none, since its failure is final.
    std::function<void(const Artifact&, const Error&)> on_failure;
};

/// The cache's pack, the cache's original archive, a mirror's pack, and then the archive from the sources.
/// A small archive on a server comes before its pack.
std::vector<Provider> providers(Session& session, bool may_use_packs);

/// Why these are not the artifact's files, if it has a content hash and they do not match that.
std::optional<std::string> other_contents(const Artifact& artifact, const FileIndex& files);

}  // namespace minictk::unpack
