#pragma once

#include "base/sys/lock.hpp"

// The toolkits that the cache keeps. Each entry is a folder that holds a prefix and the lock that its users
// share.
namespace minictk::cache {

/// The prefix in an entry's folder.
sys::Path toolkit_prefix(const sys::Path& entry);
/// The prefix, with links resolved, of the entry that has this name. It need not exist.
sys::Path toolkit_named(const sys::Path& cache, const std::string& name);

/// The prefixes of the entries whose names start like this.
std::vector<sys::Path> toolkits_named(const sys::Path& cache, const std::string& start);

/// Records the folder of the project that a prefix of the cache's belongs to, and reads that back. It is
/// empty for a toolkit that is no project's.
void set_project(const sys::Path& prefix, const sys::Path& project);
sys::Path project_of(const sys::Path& prefix);

/// Keeps a prefix of the cache's from being pruned for as long as the file `user` names it, and tests for
/// that.
void keep_for(const sys::Path& prefix, const sys::Path& user);
bool is_kept(const sys::Path& prefix);

/// Marks a prefix of the cache's as used, and returns the lock that keeps it from being pruned.
sys::FileLock use_toolkit(const sys::Path& prefix, const Reporter& reporter);
/// Returns false, and leaves the entry alone, if it is in use.
bool remove_toolkit(const sys::Path& entry);

}  // namespace minictk::cache
