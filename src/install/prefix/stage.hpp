#pragma once

#include <map>
#include <mutex>

#include "base/sys/file.hpp"
#include "install/prefix/disk.hpp"

namespace minictk::prefix {

/// Holds new files on the prefix's own file system until the commit. They have numbers for names and are
/// found by content, so no name from an archive reaches the disk until the merged tree has been checked.
class Stage {
public:
    /// `folder` must exist. `is_flat` keeps all files directly in it, as a journal needs.
    explicit Stage(sys::Path folder, bool is_flat = true) : folder_(std::move(folder)), is_flat_(is_flat) {}

    [[nodiscard]] const sys::Path& folder() const { return folder_; }

    /// Allows files with this content to be hard links to each other, if the file system supports hard links.
    void share(const Digest& content) { shared_.insert(content); }

    /// From now on, a staged file that needs a different time is copied instead of changed, since it may be a
    /// hard link to a file in the store.
    void keep_times() { may_change_times_ = false; }

    // The next six functions are thread-safe.
    /// Creates an empty file with the entry's mode. Write the content, and then pass the file to `add`.
    sys::File create(const Entry& entry);
    /// Closes a file from `create`, which now holds the entry's content.
    void add(sys::File file, const Entry& entry);
    void add(std::string_view content, const Entry& entry);
    /// Adds a file by calling `make`, which must create it at the given path with the entry's time and mode.
    void add(const Entry& entry, const std::function<void(const sys::Path&)>& make);
    /// Returns any staged file with this content.
    [[nodiscard]] std::optional<sys::Path> find(const Digest& content) const;
    /// Returns any staged file with the entry's content, time and mode.
    [[nodiscard]] std::optional<sys::Path> find(const Entry& entry) const;

    /// Returns a path in the stage for each entry: a file or link that is ready to be moved into place.
    /// Content that was staged once but is needed twice is copied, and so is content that only the prefix
    /// has. A file whose time is the second of `now` also gets the fraction of that second, so that it is
    /// newer than a build that ended earlier in the same second.
    std::vector<sys::Path> take(const std::vector<Entry>& entries, Disk& disk, sys::Time now,
                                const Reporter& reporter);

private:
    /// A file's content, whether it is executable, and its time.
    using Kind = std::tuple<Digest, bool, sys::Time>;

    sys::Path next_path();
    void record(const sys::Path& path, const Entry& entry);
    std::optional<sys::Path> link_twin(const Entry& entry, const Entry& twin, const sys::Path& source);
    std::optional<sys::Path> take_staged(const Entry& entry, sys::Time mtime);
    std::optional<sys::Path> copy(const sys::Path& source, const Entry& entry, sys::Time mtime,
                                  const Reporter& reporter);

    sys::Path folder_;
    bool is_flat_;
    std::uint64_t count_ = 0;
    mutable std::mutex mutex_;
    std::multimap<Kind, sys::Path> untaken_;
    std::map<Digest, sys::Path> sources_;
    std::set<Digest> shared_;
    bool may_change_times_ = true;
};

}  // namespace minictk::prefix
