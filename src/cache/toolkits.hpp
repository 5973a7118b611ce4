#pragma once

#include <utility>

#include "model/digest.hpp"
#include "sys/lock.hpp"

// The toolkits that the cache keeps. Each entry is a folder with the prefix and a lock, which its users
// share.
namespace minictk::cache {

sys::Path toolkit_prefix(const sys::Path& entry);

/// Marks an entry as used. Returns its prefix, which need not exist yet, and the lock that keeps it there.
std::pair<sys::Path, sys::FileLock> use_toolkit(const sys::Path& root, const Digest& key,
                                                const Reporter& reporter);

/// Returns false, and leaves the entry alone, if it is in use.
bool remove_toolkit(const sys::Path& entry);

}  // namespace minictk::cache
