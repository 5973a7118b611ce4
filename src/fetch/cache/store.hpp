#pragma once

#include <atomic>
#include <optional>

#include "base/reporter.hpp"
#include "base/sys/path.hpp"
#include "model/entry.hpp"
#include "model/selection.hpp"

namespace minictk::cache {

/// Unpacked archives, whose files are shared by the toolkits in the cache. Each archive has a folder, which
/// holds its index and the files that some toolkit has used. Those files are named by content, time and mode.
/// A toolkit has clones, hard links or copies of them, so removing the folder harms no toolkit. Threads can
/// share a `Store`.
class Store {
public:
    Store(const sys::Path& cache, const Reporter& reporter);

    /// Returns the archive's entries, and marks the archive as used. Returns nothing if they are not stored,
    /// or if the artifact has a content hash that they do not match.
    [[nodiscard]] std::optional<FileIndex> index(const Artifact& artifact) const;
    /// Returns the stored file's path if its size, time and mode are unchanged. If the artifact has a content
    /// hash, as it does in a repair, the file's hash is checked too. A file that has changed is removed.
    [[nodiscard]] std::optional<sys::Path> find(const Artifact& artifact, const Entry& file) const;
    /// Makes `to` a clone of `from`. Falls back to a hard link, and then to a copy.
    void share(const sys::Path& from, const sys::Path& to, const Entry& file);

    /// Stores the archive's index, and each file for which `unpacked` returns a path. Afterwards the file at
    /// that path shares its bytes with the stored file, as by `share`.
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
    std::atomic<bool> may_clone_ = true;  ///< false once a clone has failed
};

}  // namespace minictk::cache
