#pragma once

#include "base/sys/lock.hpp"
#include "model/lock_file.hpp"

namespace minictk::toolkit {

/// Returns a short hash that identifies the project in this folder. The hash includes the platform, since
/// machines of several kinds may share a home folder.
std::string project_id(const sys::Path& project);

/// Where a toolkit is. The kind is decided once, from the inputs, and is never inferred from a path.
struct Location {
    enum class Kind {
        named,     ///< a folder that the user named, or ./cuda_toolkit
        own_copy,  ///< a project's toolkit, inside the project
        shared,    ///< a project's toolkit in the cache, with a folder for each release
        cached,    ///< a toolkit in the cache that belongs to no project, with a folder for each selection
    };

    Kind kind = Kind::named;
    /// The toolkit's folder, with links resolved. For a toolkit in the cache, it is empty until `holding` has
    /// chosen it.
    sys::Path folder;
    bool is_default = false;  ///< it is ./cuda_toolkit, which needs no flag
    sys::Path project;        ///< the folder of the project, if there is one
    sys::Path cache;          ///< empty if there is none
    sys::Path read_only_cache;

    [[nodiscard]] bool is_projects() const { return kind == Kind::own_copy || kind == Kind::shared; }
    [[nodiscard]] bool is_in_cache() const { return kind == Kind::shared || kind == Kind::cached; }
    [[nodiscard]] bool lies_in_project() const;
    /// Returns the cache whose store shares its files with the toolkit, or an empty path if the toolkit has
    /// its own copies.
    [[nodiscard]] sys::Path store() const { return is_in_cache() ? cache : sys::Path(); }

    /// Returns this location with `folder` set to where the lock file's toolkit belongs.
    [[nodiscard]] Location holding(const LockFile& lock_file) const;
    /// As `holding`, but returns the folder in the read-only cache if only that cache has the toolkit.
    [[nodiscard]] Location already_holding(const LockFile& lock_file) const;
    /// Returns the folders of the project's shared toolkits, except the toolkits for `releases`.
    [[nodiscard]] std::vector<sys::Path> other_releases(const std::vector<Version>& releases) const;
    /// Takes the lock that keeps a toolkit in the cache from being pruned. Returns nothing for a toolkit
    /// elsewhere.
    [[nodiscard]] std::optional<sys::FileLock> keep_from_pruning(const Reporter& reporter) const;
};

}  // namespace minictk::toolkit
