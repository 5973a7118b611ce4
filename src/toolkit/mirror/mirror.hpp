#pragma once

#include <map>

#include "toolkit/toolkit.hpp"

// Filling a mirror with archives, manifests and packs.
namespace minictk::mirroring {

struct MirrorOutcome {
    sys::Path folder;           ///< with links resolved
    std::uint64_t fetched = 0;  ///< archives
    std::uint64_t fetched_bytes = 0;
    std::uint64_t present = 0;         ///< archives that the folder already had
    std::uint64_t packed = 0;          ///< archives that got a new pack; in a dry run, an upper limit
    std::uint64_t packed_bytes = 0;    ///< of those packs
    std::vector<std::string> skipped;  ///< optional components that the source lacks
};

/// Copies the verified archives, and then the manifests, into a folder that `--mirror` can name. Each file
/// appears atomically, so the folder can be served meanwhile. With `pack`, it also writes each archive as a
/// pack, and records the packs in the job's lock file.
MirrorOutcome fill(toolkit::Job& job, const sys::Path& output, bool pack);

struct MirrorPacks {
    std::map<Digest, Checksum> indexes;  ///< by the archive's hash
    std::uint64_t made = 0;
    std::uint64_t made_bytes = 0;
};

/// Returns a file's path in the mirror. `path` is relative to the product's folder.
sys::Path path_in_mirror(const sys::Path& mirror, const Release& release, const RelativePath& path);

/// Returns true if the mirror in `folder` has an intact copy of the pack that the artifact names.
bool has_pack(const Artifact& artifact, const sys::Path& folder, const Reporter& reporter);

/// Removes the damaged packs that a killed run had moved aside.
void clear_discarded_packs(const sys::Path& folder, const Release& release);

/// Makes a pack for each of the lock file's archives that is in `folder`. An existing pack is kept if the
/// lock file names it, or if it proves to hold the archive's files. `scratch` is an empty folder on the same
/// disk. If `is_locked` is set, a new pack is added to the mirror only if it is the pack that the lock file
/// names.
MirrorPacks pack_mirror(Session& session, const LockEntries& entries, const sys::Path& folder,
                        const sys::Path& scratch, bool is_locked);

}  // namespace minictk::mirroring
