#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "base/reporter.hpp"
#include "base/sys/lock.hpp"
#include "fetch/archive/verified.hpp"
#include "fetch/cache/buckets.hpp"

namespace minictk::cache {

/// Entries by digest, shared between processes. An entry appears by a rename, whole or not at all, and
/// readers check what they read, so locks only save work. Reading an entry gives nothing on a miss, and
/// throws if it is there but cannot be used. A failure to write is only a warning.
class Cache {
public:
    /// What `root` lacks is looked for in `read_only`, unless that is empty.
    Cache(sys::Path root, sys::Path read_only, const Reporter& reporter)
        : root_(std::move(root)), read_only_(std::move(read_only)), reporter_(reporter) {}

    [[nodiscard]] std::optional<std::string> manifest(const Digest& digest) const;
    /// `key` names a release at a source.
    [[nodiscard]] std::optional<std::string> last_seen_manifest(std::string_view key) const;
    void keep_manifest(std::string_view bytes, std::string_view key);

    /// For something about this machine that is slow to find out. `key` says exactly what.
    [[nodiscard]] std::optional<std::string> recall(std::string_view key) const;
    void remember(std::string_view key, std::string_view answer = {});

    /// False only if the entry is known not to be there.
    [[nodiscard]] bool may_have(std::string_view bucket, const Digest& digest) const;
    /// Where the entry lies, if it is there. It then counts as used.
    [[nodiscard]] std::optional<sys::Path> use(std::string_view bucket, const Digest& digest) const;
    [[nodiscard]] std::optional<archive::VerifiedArchive> original(const Digest& digest) const;
    /// Warns that reading an entry failed. It is removed only if its content failed its own check.
    void report_unusable(std::string_view bucket, const Digest& digest, const Error& error) const;

    /// The right to make one archive's entry, with places to make it in.
    struct Reservation {
        sys::FileLock lock;
        sys::Path download;  ///< may hold the start of the archive from an earlier run
        sys::Path pack;
    };
    /// Waits while another run is making the entry. Nothing if the cache cannot be written.
    std::optional<Reservation> reserve(const Digest& digest, std::string_view name);
    /// Moves a finished file or folder into the cache, in place of any entry that is there.
    void keep(const sys::Path& finished, std::string_view bucket, const Digest& digest);

    /// Runs `write`. If it fails for want of space, permission or memory, warns and returns false.
    bool try_writing(const std::function<void()>& write);
    /// If the cache shares a disk with `folder`, removes all that this run added to it, writes no more, and
    /// returns true.
    bool make_room_for(const sys::Path& folder);
    /// Returns `path`, and remembers it for `make_room_for` unless it is already there.
    sys::Path about_to_add(sys::Path path);

private:
    [[nodiscard]] sys::Path place(std::string_view bucket, const Digest& digest) const;
    /// Where to read the entry from: `place`, unless only the read-only cache has it.
    [[nodiscard]] sys::Path find(std::string_view bucket, const Digest& digest) const;

    sys::Path root_;
    sys::Path read_only_;
    std::once_flag hidden_from_git_;
    const Reporter& reporter_;
    std::atomic<bool> has_warned_ = false;
    bool has_made_room_ = false;
    std::mutex mutex_;
    std::set<sys::Path> added_;
};

}  // namespace minictk::cache
