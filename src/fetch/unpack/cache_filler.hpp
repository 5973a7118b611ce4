#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <optional>

#include "base/sys/folder.hpp"
#include "fetch/acquire/session.hpp"
#include "fetch/archive/pack_writer.hpp"

namespace minictk::unpack {

/// Makes one archive's cache entry as a side effect of its being downloaded and read. With no cache, or one
/// that cannot be written, the archive is still downloaded and read, but nothing is kept.
class CacheFiller {
public:
    /// `scratch` starts the names of the files to download to where the cache cannot take them.
    CacheFiller(Session& session, const Artifact& artifact, sys::Path scratch)
        : session_(session), artifact_(artifact), scratch_(std::move(scratch)) {}

    /// Waits until no other run is making the entry, and keeps the others waiting. Returns true if this call
    /// locked the entry, in which case the entry may have appeared meanwhile.
    bool reserve();
    /// Lets the other runs go on, since this one has nothing to add.
    void release() { reservation_.reset(); }
    /// Lets the pack that is in the cache be replaced, since it may be wrong or lacks needed files.
    void allow_replacing_pack() { may_replace_pack_ = true; }
    [[nodiscard]] bool may_replace_pack() const { return may_replace_pack_; }

    /// Called with the file to download to.
    using Download = std::function<archive::VerifiedArchive(const sys::Path&)>;
    archive::VerifiedArchive download(const Download& download_to);
    /// A file of a mirror's pack, which goes into the cache as it is, unless it is there. The index comes
    /// first.
    sys::File download_pack_file(std::string_view name, const Digest& sha256, const Download& download_to);

    /// Begins a pack, unless the cache has one or keeps none. Then other runs need not wait any longer.
    void start_pack(const EntryFilter& filter, int window_log);
    /// Calls `read` with a sink that feeds both `sink` and the pack.
    void read_chunk(archive::Sink& sink, const std::function<void(archive::Sink&)>& read);
    /// Completes the entry, once every chunk has been read and checked.
    void finish(const FileIndex& index);

private:
    /// A place outside the cache for the download of a file with this hash, until this filler goes.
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
