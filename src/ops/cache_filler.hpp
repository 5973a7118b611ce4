#pragma once

#include <atomic>
#include <functional>
#include <optional>

#include "archive/pack.hpp"
#include "ops/session.hpp"
#include "sys/folder.hpp"

namespace minictk::ops {

/// Makes one archive's cache entry as a side effect of its being downloaded and read. With no cache, or one
/// that cannot be written, each step does its own part only.
class CacheFiller {
public:
    /// `scratch` is a file to download to where the cache cannot take it.
    CacheFiller(Session& session, const Artifact& artifact, sys::Path scratch)
        : session_(session), artifact_(artifact), scratch_(std::move(scratch)) {}

    /// Waits until no other run is making the entry, and keeps the others waiting. Returns true if that has
    /// just succeeded, in which case the entry may have appeared meanwhile.
    bool reserve();
    /// Lets the pack that is in the cache be replaced, should the archive prove it wrong.
    void doubt_existing_pack() { doubts_existing_pack_ = true; }
    /// Calls `download_to` with the file to download to.
    archive::VerifiedArchive download(
        const std::function<archive::VerifiedArchive(const sys::Path&)>& download_to);

    /// Begins a pack, unless the cache has one or keeps none. Then other runs need not wait any longer.
    void start_pack(std::size_t parts, int window_log);
    /// Calls `read` with a sink that feeds both `sink` and that part of the pack.
    void read_part(std::size_t part, archive::Sink& sink, const std::function<void(archive::Sink&)>& read);
    /// Once every part has been read and checked.
    void finish(const FileIndex& index);

private:
    Session& session_;
    const Artifact& artifact_;
    sys::Path scratch_;
    bool has_tried_to_reserve_ = false;
    bool doubts_existing_pack_ = false;
    std::optional<cache::Cache::Reservation> reservation_;
    bool has_download_in_cache_ = false;
    std::optional<sys::Temporary> scratch_download_;
    std::optional<sys::Temporary> pack_folder_;
    std::optional<archive::PackWriter> pack_;
    std::atomic<bool> has_pack_failed_ = false;
};

}  // namespace minictk::ops
