#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <optional>

#include "base/sys/folder.hpp"
#include "fetch/acquire/session.hpp"
#include "fetch/archive/pack_writer.hpp"

namespace minictk::unpack {

/// Makes one archive's cache entry while the archive is being downloaded and read. If there is no cache, or
/// it cannot be written, the archive is still downloaded and read, but nothing is kept.
class CacheFiller {
public:
    /// `scratch` is the start of the path of each download that cannot go into the cache. A hash is appended.
    CacheFiller(Session& session, const Artifact& artifact, sys::Path scratch)
        : session_(session), artifact_(artifact), scratch_(std::move(scratch)) {}

    /// Locks the entry, waiting for any other run that is making it. Returns true if this call took the lock.
    /// The caller should then look in the cache again, since the entry may have appeared during the wait.
    bool reserve();
    /// Unlocks the entry for other runs. Call it when this run has nothing to add.
    void release() { reservation_.reset(); }
    /// Allows the cache's existing pack to be replaced, because it may be wrong or lacks needed files.
    void allow_replacing_pack() { may_replace_pack_ = true; }
    [[nodiscard]] bool may_replace_pack() const { return may_replace_pack_; }

    /// Downloads to the path that it is given.
    using Download = std::function<archive::VerifiedArchive(const sys::Path&)>;
    archive::VerifiedArchive download(const Download& download_to);
    /// Downloads one file of a mirror's pack, and adds it to the cache unchanged. If the cache already has
    /// the file, opens that copy instead. Call it for the index before any chunk.
    sys::File download_pack_file(std::string_view name, const Digest& sha256, const Download& download_to);

    /// Starts writing a pack. If the cache already has a usable pack, or stores only original archives, it
    /// unlocks the entry instead, so that other runs need not wait.
    void start_pack(const EntryFilter& filter, int window_log);
    /// Calls `read` with a sink that feeds both `sink` and the pack.
    void read_chunk(archive::Sink& sink, const std::function<void(archive::Sink&)>& read);
    /// Completes the entry, once every chunk has been read and checked.
    void finish(const FileIndex& index);

private:
    /// Returns a path outside the cache for the download of the file with this hash. The file is removed when
    /// this object is destroyed.
    const sys::Path& scratch_for(const Digest& sha256);
    void begin_entry_with(const sys::File& index);

    Session& session_;
    const Artifact& artifact_;
    sys::Path scratch_;
    bool has_tried_to_reserve_ = false;
    bool may_replace_pack_ = false;
    std::optional<cache::Cache::Reservation> reservation_;
    bool has_download_in_cache_ = false;
    std::map<Digest, sys::Temporary> scratch_downloads_;
    std::optional<sys::Temporary> pack_folder_;
    std::optional<archive::QuickPack> pack_;
    std::atomic<bool> has_pack_failed_ = false;
};

}  // namespace minictk::unpack
