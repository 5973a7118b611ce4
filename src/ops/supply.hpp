#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "archive/pack.hpp"
#include "minictk/minictk.hpp"
#include "ops/session.hpp"
#include "sys/folder.hpp"

namespace minictk::ops {

/// One archive's files, from the cache or from a source, with the cache being filled on the way.
class Supply {
public:
    struct Options {
        sys::Path scratch;  ///< a file to download to, where the cache cannot take it
        Session::Budget budget;
        bool may_use_packed = true;
    };

    /// Returns once the archive is at hand and verified.
    Supply(Session& session, const Artifact& artifact, Options options);

    [[nodiscard]] Component::Status status() const { return status_; }
    /// If so, a check error from `read` means a damaged cache entry rather than a bad archive.
    [[nodiscard]] bool is_packed() const { return is_packed_; }
    [[nodiscard]] std::size_t parts() const { return unpacker_->parts(); }

    /// Different parts can be read at the same time. After `finish`, they can be read again.
    void read(std::size_t part, archive::Sink& sink);
    /// Once every part has been read: checks the content hash, and completes the cache entry.
    FileIndex finish();

private:
    bool open_cached();
    archive::VerifiedArchive download();
    void open(archive::VerifiedArchive archive);
    [[noreturn]] void refuse(const Error& error) const;

    Session& session_;
    const Artifact& artifact_;
    Options options_;
    Component::Status status_ = Component::Status::cached;
    bool is_packed_ = false;
    std::optional<cache::Cache::Claim> claim_;
    std::optional<sys::Temporary> download_;
    std::optional<sys::Temporary> pack_folder_;
    std::optional<archive::PackWriter> pack_;
    std::atomic<bool> has_pack_failed_ = false;
    std::atomic<std::uint64_t> progress_ = 0;
    std::unique_ptr<archive::Unpacker> unpacker_;
};

}  // namespace minictk::ops
