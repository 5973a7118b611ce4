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

/// Entries keyed by digest, shared between processes. An entry is added by a rename, so it appears whole or
/// not at all, and readers check what they read. Locks therefore serve only to avoid duplicate work.
/// Reading returns nothing on a miss, and throws if the entry exists but cannot be used. A failure to write
/// is only a warning.
class Cache {
public:
    /// `read_only` is a second cache, searched for entries that `root` lacks. It may be empty.
    Cache(sys::Path root, sys::Path read_only, const Reporter& reporter)
        : root_(std::move(root)), read_only_(std::move(read_only)), reporter_(reporter) {}

    [[nodiscard]] std::optional<std::string> manifest(const Digest& digest) const;
    /// `key` names a release at a source.
    [[nodiscard]] std::optional<std::string> last_seen_manifest(std::string_view key) const;
    void keep_manifest(std::string_view bytes, std::string_view key);

    /// These two cache a fact that is slow to find out, such as whether a compiler works. `key` must identify
    /// the question exactly.
    [[nodiscard]] std::optional<std::string> recall(std::string_view key) const;
    void remember(std::string_view key, std::string_view answer = {});

    /// Returns false only if the entry is known to be absent.
    [[nodiscard]] bool may_have(std::string_view bucket, const Digest& digest) const;
    /// Returns the entry's path if it exists, and marks the entry as used.
    [[nodiscard]] std::optional<sys::Path> use(std::string_view bucket, const Digest& digest) const;
    [[nodiscard]] std::optional<archive::VerifiedArchive> original(const Digest& digest) const;
    /// Warns that reading an entry failed. Removes the entry only if it is damaged and is not in the
    /// read-only cache.
    void report_unusable(std::string_view bucket, const Digest& digest, const Error& error) const;

    /// The exclusive right to make one archive's entry, and the temporary paths at which to make it.
    struct Reservation {
        sys::FileLock lock;
        sys::Path download;  ///< may hold the start of the archive from an earlier run
        sys::Path pack;
    };
    /// Waits while another run is making the entry. Returns nothing if the cache cannot be written.
    std::optional<Reservation> reserve(const Digest& digest, std::string_view name);
    /// Moves a finished file or folder into the cache, replacing any existing entry.
    void keep(const sys::Path& finished, std::string_view bucket, const Digest& digest);

    /// Runs `write`. If it fails because of a file, a disk or a lack of memory, warns and returns false.
    bool try_writing(const std::function<void()>& write);
    /// Frees space for `folder`, if the cache is on the same disk: removes everything that this run added to
    /// the cache, turns off further writes, and returns true.
    bool make_room_for(const sys::Path& folder);
    /// Records that this run is adding `path`, so that `make_room_for` can remove it. A path that already
    /// exists is not recorded. Returns `path`.
    sys::Path about_to_add(sys::Path path);

private:
    [[nodiscard]] sys::Path place(std::string_view bucket, const Digest& digest) const;
    /// Returns the path to read the entry from: `place`, unless only the read-only cache has the entry.
    [[nodiscard]] sys::Path find(std::string_view bucket, const Digest& digest) const;

    sys::Path root_;
    sys::Path read_only_;
    // Not a once_flag: with some runtimes, call_once hangs after a call that threw, as one on a full disk
    // does.
    bool is_hidden_from_git_ = false;
    const Reporter& reporter_;
    std::atomic<bool> has_warned_ = false;
    bool has_made_room_ = false;
    std::mutex mutex_;
    std::set<sys::Path> added_;
};

}  // namespace minictk::cache
