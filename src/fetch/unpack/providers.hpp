#pragma once

#include <variant>
#include <vector>

#include "fetch/acquire/session.hpp"
#include "fetch/archive/unpacker.hpp"
#include "minictk/component.hpp"

namespace minictk::unpack {

/// A place that can give an archive's files. Providers are tried in order: if a provider lacks the archive or
/// fails, the next is tried.
struct Provider {
    /// The provider lacks the archive. `is_stale` means that the cache has a pack which lacks needed files,
    /// and which may be replaced.
    struct Absent {
        bool is_stale = false;
    };
    /// The cache has a pack that disagrees with the lock file. Like a stale pack, it may be replaced.
    struct Unusable {
        Error why;
    };
    enum class Remote { archive, pack };  ///< what to download from a source
    /// The result of `find`. A `VerifiedArchive` is the archive itself, and an `Unpacker` reads a pack of it.
    using Found =
        std::variant<Absent, Unusable, Remote, archive::VerifiedArchive, std::unique_ptr<archive::Unpacker>>;

    Component::Status status = Component::Status::cached;
    /// Whether using this provider makes a new cache entry. If so, the entry is locked first, so that only
    /// one run makes it.
    bool fills_cache = false;
    /// A quick test that opens no connection. It returns false only if the provider certainly
    /// lacks the archive.
    std::function<bool(const Artifact&)> may_have;
    /// Looks for the archive. If the result is a pack, it gives only the files that the filter picks.
    std::function<Found(const Artifact&, const EntryFilter&)> find;
    /// Called with the error when this provider fails and the next is about to be tried. It is empty for the
    /// last provider, whose failure is final.
    std::function<void(const Artifact&, const Error&)> on_failure;
};

/// Returns the providers in the order in which to try them: the cache's pack, the cache's original archive, a
/// mirror's pack, and the archive from the sources. For a small archive on a server, the archive is tried
/// before the mirror's pack.
std::vector<Provider> providers(Session& session, bool may_use_packs);

/// Returns a message if the artifact has a content hash and `files` do not match it. Otherwise
/// returns nothing.
std::optional<std::string> other_contents(const Artifact& artifact, const FileIndex& files);

}  // namespace minictk::unpack
