#pragma once

#include "minictk/intent.hpp"
#include "resolve/select.hpp"

// Reading and keeping lock files.
namespace minictk::lockfile {

/// The one function that reads a lock file. `rewrite` says how to replace a damaged one.
LockFile read(const sys::Path& file, const Hint& rewrite, bool may_be_a_pipe = false);

/// What was added, removed and changed between two lock files, a line for each.
std::vector<std::string> changes(const LockFile& before, const LockFile& after);

struct Update {
    sys::Path file;  ///< empty if the result is not to be stored
    Relock relock = Relock::as_needed;
    /// Why a lock file will not do, as far as that shows without asking a source; nothing if it will.
    std::function<std::vector<std::string>(const LockFile&)> flaws;
    /// Makes one that will, given the one that was there.
    std::function<LockFile(const std::optional<LockFile>&)> make;
    Hint rewrite;           ///< how the user brings the file up to date
    bool contents = false;  ///< every archive must have its content hash
    bool writes = true;
    bool replaces_unreadable = false;
};

/// The one function that writes a lock file. One that will do is returned as it is, and no source is asked.
/// Any other is an error with `Relock::never`, and is otherwise made again, keeping the hashes of the
/// archives that stay.
LockFile update(Session& session, const Update& how);

/// An update that stores `lock_file` in `file`.
Update storing(const LockFile& lock_file, const sys::Path& file, Relock relock);

/// Judges the hash of each locked manifest as the manifest would be judged if it came from the sources in
/// use. Otherwise a lock file that was made from a --base-url would carry that source's hashes past every
/// check.
void judge_manifests(Session& session, const LockFile& lock_file);

/// What the intent comes to: the project's lock file, brought up to date as `for_project` says; the named
/// one; or one that is made of manifests. With no platforms, it is for all that a lock file has, or else for
/// this machine's.
resolver::Resolved obtain(Session& session, const Intent& intent, resolver::Options options,
                          Update for_project = {});

}  // namespace minictk::lockfile
