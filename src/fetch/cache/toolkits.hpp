#pragma once

#include <optional>

#include "base/digest.hpp"
#include "base/sys/lock.hpp"
#include "base/version.hpp"

// The toolkits that the cache keeps. Each entry is a folder that holds a prefix and the lock that its users
// share.
namespace minictk::cache {

/// The prefix in an entry's folder.
sys::Path toolkit_prefix(const sys::Path& entry);
/// The prefix of the toolkit that has this key. It need not exist.
sys::Path toolkit_with_key(const sys::Path& cache, const Digest& key);
/// The prefix that a shared project has for a release. There is no release before the first lock file.
sys::Path toolkit_of_project(const sys::Path& cache, const sys::Path& project_file,
                             const std::optional<Version>& release);
/// The project's prefix for this release, if `prefix` is one that a cache keeps for that project.
std::optional<sys::Path> toolkit_beside(const sys::Path& prefix, const sys::Path& project_file,
                                        const Version& release);
/// The cache that keeps this prefix, if one does.
std::optional<sys::Path> cache_of(const sys::Path& prefix);

/// If a cache keeps the prefix, marks it as used and returns the lock that keeps it from being pruned.
std::optional<sys::FileLock> use_toolkit(const sys::Path& prefix, const Reporter& reporter);
/// Returns false, and leaves the entry alone, if it is in use.
bool remove_toolkit(const sys::Path& entry);

}  // namespace minictk::cache
