#pragma once

#include "base/sys/lock.hpp"

// The toolkits in the cache. Each entry is a folder that holds a prefix and the lock that its users share.
namespace minictk::cache {

/// Returns the prefix in an entry's folder.
sys::Path toolkit_prefix(const sys::Path& entry);
/// Returns the prefix of the entry called `name`, with links resolved. The entry need not exist.
sys::Path toolkit_named(const sys::Path& cache, const std::string& name);

/// Returns the prefixes of the entries whose names begin with `start`.
std::vector<sys::Path> toolkits_named(const sys::Path& cache, const std::string& start);

/// `set_project` records the folder of the project that a cached toolkit belongs to. `project_of` returns
/// that folder, or an empty path if the toolkit belongs to no project.
void set_project(const sys::Path& prefix, const sys::Path& project);
sys::Path project_of(const sys::Path& prefix);

/// `keep_for` protects a cached toolkit from pruning for as long as the file `user` mentions it. `is_kept`
/// tells whether any file still protects it.
void keep_for(const sys::Path& prefix, const sys::Path& user);
bool is_kept(const sys::Path& prefix);

/// Marks a cached toolkit as used, and returns the lock that keeps it from being pruned.
sys::FileLock use_toolkit(const sys::Path& prefix, const Reporter& reporter);
/// Deletes a cache entry. Returns false, and leaves the entry alone, if it is in use.
bool remove_toolkit(const sys::Path& entry);

}  // namespace minictk::cache
