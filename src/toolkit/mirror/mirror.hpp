#pragma once

#include <map>

#include "fetch/acquire/session.hpp"
#include "minictk/minictk.hpp"
#include "model/lock_file.hpp"

// Filling a mirror with archives, manifests and packs.
namespace minictk::mirroring {

/// What `minictk::mirror` does.
MirrorOutcome fill(Session& session, const Intent& intent, const MirrorOptions& options);

struct MirrorPacks {
    std::map<Digest, Checksum> indexes;  ///< by the archive's hash
    std::uint64_t made = 0;
    std::uint64_t made_bytes = 0;
};

/// Where a mirror keeps the file that has this path below its product's folder.
sys::Path path_in_mirror(const sys::Path& mirror, const Release& release, const RelativePath& path);

/// Whether the mirror in `folder` has, whole, the pack that the artifact names.
bool has_pack(const Artifact& artifact, const sys::Path& folder, const Reporter& reporter);

/// Removes the damaged packs that a killed run had moved aside.
void clear_discarded_packs(const sys::Path& folder, const Release& release);

/// Gives a pack to each of the lock file's archives that lies in `folder`. A pack that is there stays if the
/// lock file names it, or if it proves to hold the archive's files. `scratch` is an empty folder on the same
/// disk. If `is_locked`, a new pack that is not the one that the lock file names is left out of the mirror.
MirrorPacks pack_mirror(Session& session, const LockFile& lock_file, const sys::Path& folder,
                        const sys::Path& scratch, bool is_locked);

}  // namespace minictk::mirroring
