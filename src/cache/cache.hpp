#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>

#include "archive/unpacker.hpp"
#include "model/reporter.hpp"
#include "sys/lock.hpp"

namespace minictk::cache {

/// Entries by digest, shared between processes. An entry appears by a rename, whole or not at all, and
/// readers check what they read, so locks only save work. No trouble with the cache is an error: a damaged
/// entry is a miss, and a failed write a warning.
class Cache {
public:
    Cache(sys::Path root, const Reporter& reporter) : root_(std::move(root)), reporter_(reporter) {}

    [[nodiscard]] std::optional<std::string> manifest(const Digest& digest) const;
    [[nodiscard]] std::optional<std::string> last_seen_manifest(std::string_view key) const;
    void keep_manifest(std::string_view bytes, std::string_view key);

    [[nodiscard]] bool has_packed(const Digest& digest) const;
    [[nodiscard]] bool has_original(const Digest& digest) const;
    /// Null on a miss. With `contents`, an entry whose files have another hash counts as damaged.
    std::unique_ptr<archive::Unpacker> packed(const Digest& digest, const std::optional<Digest>& contents);
    std::optional<archive::VerifiedArchive> original(const Digest& digest, std::uint64_t size);
    void drop_packed(const Digest& digest, std::string_view why);

    /// The right to make one entry, with places to make it in.
    struct Claim {
        sys::FileLock lock;
        sys::Path download;  ///< may hold the start of the archive from an earlier run
        sys::Path pack;
    };
    /// Waits while another run is making the entry. Nothing if the cache cannot be written.
    std::optional<Claim> claim(const Digest& digest, std::string_view name);
    void keep_original(const Claim& claim, const Digest& digest);
    void keep_packed(const Claim& claim, const Digest& digest);

    /// Runs `write`. If it fails for want of space or permission, warns, once a run, and returns false.
    bool try_writing(const std::function<void()>& write);

private:
    [[nodiscard]] sys::Path place(std::string_view bucket, const Digest& digest) const;
    void drop(const sys::Path& entry, std::string_view why);

    sys::Path root_;
    const Reporter& reporter_;
    std::atomic<bool> has_warned_ = false;
};

}  // namespace minictk::cache
