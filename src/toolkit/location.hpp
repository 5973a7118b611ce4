#pragma once

#include "base/sys/lock.hpp"
#include "model/lock_file.hpp"

namespace minictk::toolkit {

/// A short hash that stands for the project in this folder. The platform counts, since machines of several
/// kinds may share a home folder.
std::string project_id(const sys::Path& project);

/// Where a toolkit lies. Its kind is decided once, from what was asked, and is never read from a path.
struct Location {
    enum class Kind {
        named,     ///< a folder that the user named, or ./cuda_toolkit
        own_copy,  ///< a project's, inside the project
        shared,    ///< a project's, in the cache, with a folder for each release
        cached,    ///< no project's, in the cache, with a folder for each selection
    };

    Kind kind = Kind::named;
    /// With links resolved. For a toolkit in the cache, it is empty until `holding` has chosen it.
    sys::Path folder;
    bool is_default = false;  ///< it is ./cuda_toolkit, which needs no flag
    sys::Path project;        ///< the folder of the project, if there is one
    sys::Path cache;          ///< empty if there is none
    sys::Path read_only_cache;

    [[nodiscard]] bool is_projects() const { return kind == Kind::own_copy || kind == Kind::shared; }
    [[nodiscard]] bool is_in_cache() const { return kind == Kind::shared || kind == Kind::cached; }
    [[nodiscard]] bool lies_in_project() const;
    /// The cache whose store the toolkit shares its files with; empty if it has its own.
    [[nodiscard]] sys::Path store() const { return is_in_cache() ? cache : sys::Path(); }

    /// This location, with the folder in which the lock file's toolkit belongs.
    [[nodiscard]] Location holding(const LockFile& lock_file) const;
    /// As `holding`, but in the read-only cache if only that has such a toolkit.
    [[nodiscard]] Location already_holding(const LockFile& lock_file) const;
    /// The project's shared toolkits of all releases but these.
    [[nodiscard]] std::vector<sys::Path> other_releases(const std::vector<Version>& releases) const;
    /// The lock that keeps a toolkit in the cache from being pruned; nothing for any other.
    [[nodiscard]] std::optional<sys::FileLock> keep_from_pruning(const Reporter& reporter) const;
};

}  // namespace minictk::toolkit
