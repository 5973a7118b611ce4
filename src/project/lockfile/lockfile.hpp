#pragma once

#include "install/prefix/workspace.hpp"
#include "project/file.hpp"
#include "resolve/select.hpp"

// Reading and keeping lock files.
namespace minictk::lockfile {

/// The one function that reads a lock file. `rewrite` says how to replace a damaged one.
LockEntries read(const sys::Path& file, const Hint& rewrite, bool may_be_a_pipe = false);

/// Reads the lock file of `request.lock`, and returns the entry of `request.version`, or all entries if there
/// is no version. They are taken as they are, so whatever else the request says must agree with them.
LockEntries read_named(const Request& request, const std::vector<Platform>& platforms);

/// Judges the hash of each locked manifest as the manifest would be judged if it came from the sources in
/// use. Otherwise a lock file that was made from a --base-url would carry that source's hashes past every
/// check.
void judge_manifests(Session& session, const LockFile& lock_file);

/// What was added, removed and changed between two lock files, a line for each.
std::vector<std::string> changes(const LockEntries& before, const LockEntries& after);

struct Update {
    sys::Path file;  ///< empty if the result is not to be stored
    Relock relock = Relock::as_needed;
    /// Why a lock file will not do, as far as that shows without asking a source; nothing if it will.
    std::function<std::vector<std::string>(const LockEntries&)> flaws;
    /// Makes the new entries, given the old entries, of which there may be none.
    std::function<LockEntries(const LockEntries&)> make;
    Hint rewrite;           ///< how the user brings the file up to date
    bool contents = false;  ///< every archive must have its content hash
    bool writes = true;
    bool replaces_unreadable = false;
    bool expects_change = false;  ///< other runs are kept out from the start, which saves reading it again
};

/// A lock file that is up to date, but perhaps not written yet. Until it is, other runs that would write it
/// wait.
struct Pending {
    LockEntries entries;
    std::unique_ptr<prefix::OutputFile> file = {};  ///< null if there is nothing to write
    std::vector<std::string> changes = {};

    /// The one function that writes a lock file.
    LockEntries store(const Reporter& reporter) &&;
};

/// A lock file that will do is returned as it is, and no source is asked. Any other is an error with
/// `Relock::never`, and is otherwise made again, keeping the hashes of the archives that stay.
Pending update(Session& session, const Update& how);

/// An update that stores `entries` in `file`.
Update storing(const LockEntries& entries, const sys::Path& file, Relock relock);
/// Resolves the project for the version of its `request`, without reading or writing its lock file.
LockFile resolve_project(Session& session, const project::Project& project, resolve::Options options);
/// An update that makes the project's lock file follow from its `minictk.toml`. It must have the `asked`
/// platforms; if neither that nor the project names any, this machine's. The other members come from `how`.
Update following(Session& session, const project::Project& project, const std::vector<Platform>& asked,
                 Update how);

}  // namespace minictk::lockfile
