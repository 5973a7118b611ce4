#pragma once

#include <atomic>
#include <optional>

#include "model/entry.hpp"
#include "model/selection.hpp"
#include "sys/path.hpp"
#include "work/reporter.hpp"

namespace minictk::cache {

/// Unpacked archives, whose files the cache's toolkits share. An archive's folder has its index, and those
/// files that some toolkit has wanted, read-only and named by content, time and mode. A toolkit has clones,
/// hard links or copies of them, so any of it can be removed at any time. Threads can share a `Store`.
class Store {
public:
    Store(const sys::Path& cache, const Reporter& reporter);

    /// The archive's entries, if it has been stored.
    [[nodiscard]] std::optional<FileIndex> index(const Artifact& artifact) const;
    /// Where the file lies, if it is there and unchanged: by its size and time or, if the artifact has a
    /// content hash, as it does in a repair, by its own hash. One that has changed is dropped.
    [[nodiscard]] std::optional<sys::Path> find(const Artifact& artifact, const Entry& file) const;
    /// Makes `to` a clone of `from`, else a hard link to it, else a copy.
    void share(const sys::Path& from, const sys::Path& to, const Entry& file);

    /// Stores the archive's entries. `unpacked` gives the path of each file that is to be stored too, which
    /// afterwards shares its bytes with the store's.
    void keep(const Artifact& artifact, const FileIndex& index,
              const std::function<std::optional<sys::Path>(const Entry&)>& unpacked);
    /// Keeps the archive from being pruned as unused.
    void mark_as_used(const Artifact& artifact) const;

private:
    [[nodiscard]] sys::Path folder_of(const Artifact& artifact) const {
        return folder_ / artifact.sha256.hex();
    }

    sys::Path folder_;
    const Reporter& reporter_;
    std::atomic<bool> may_clone_ = true;
};

}  // namespace minictk::cache
