#pragma once

#include <variant>
#include <vector>

#include "minictk/minictk.hpp"
#include "unpack/cache_filler.hpp"

namespace minictk::unpack {

/// Somewhere that can give an archive's files. Providers are tried in order: when one lacks the archive or
/// fails, the next is asked.
struct Provider {
    /// Nothing, the archive itself, or a pack that was made of it.
    using Found = std::variant<std::monostate, archive::VerifiedArchive, std::unique_ptr<archive::Unpacker>>;

    Component::Status status = Component::Status::cached;
    /// Whether taking the archive from here leads to a new cache entry, which only one run should make.
    bool fills_cache = false;
    /// A quick look, with no connection. False means that it certainly does not have the archive.
    std::function<bool(const Artifact&)> may_have;
    /// A pack gives only the files that the filter picks.
    std::function<Found(const Artifact&, const EntryFilter&, CacheFiller&)> find;
    /// Told why the provider is being passed over. The last provider has none, since its failure is final.
    std::function<void(const Artifact&, const Error&)> on_failure;
};

/// The cache's pack, the cache's original archive, a mirror's pack, and then the archive from the sources.
std::vector<Provider> providers(Session& session, bool may_use_packs);

}  // namespace minictk::unpack
