#pragma once

#include "install/prefix/workspace.hpp"
#include "project/file.hpp"
#include "resolve/select.hpp"

// Reading, checking and updating lock files.
namespace minictk::lockfile {

/// Reads a lock file; all reads go through this function. `rewrite` is the hint that tells the user how to
/// replace a damaged file.
LockEntries read(const sys::Path& file, const Hint& rewrite, bool may_be_a_pipe = false);

/// Reads the lock file `request.lock`, and returns the entry for `request.version`, or all entries if there
/// is no version. The entries are used unchanged, so this throws if the rest of the request disagrees with
/// them.
LockEntries read_named(const Request& request, const std::vector<Platform>& platforms);

/// Checks each locked manifest hash against the pins, as if the manifest had just been fetched from the
/// current sources. Otherwise a lock file that was made with --base-url would let that source's hashes bypass
/// every check.
void judge_manifests(Session& session, const LockFile& lock_file);

/// Returns a line for each thing that was added, removed or changed between two lock files.
std::vector<std::string> changes(const LockEntries& before, const LockEntries& after);

struct Update {
    sys::Path file;  ///< empty if the result is not to be stored
    Relock relock = Relock::as_needed;
    /// Returns the reasons why the entries are out of date, as far as can be told without contacting a
    /// source; empty if they are up to date.
    std::function<std::vector<std::string>(const LockEntries&)> flaws;
    /// Makes the new entries from the old entries, which may be empty.
    std::function<LockEntries(const LockEntries&)> make;
    Hint rewrite;           ///< how the user brings the file up to date
    bool contents = false;  ///< every archive must have its content hash
    bool writes = true;
    bool replaces_unreadable = false;
    bool expects_change = false;  ///< lock the file before reading it, which saves a second read
};

/// An up-to-date lock file that may not have been written yet. Until it is written, other runs that want to
/// write it wait.
struct Pending {
    LockEntries entries;
    std::unique_ptr<prefix::OutputFile> file = {};  ///< null if there is nothing to write
    std::vector<std::string> changes = {};

    /// Writes the lock file if it has changed, and returns its entries. All writes go through this function.
    LockEntries store(const Reporter& reporter) &&;
};

/// Brings a lock file up to date. A file that already matches is returned as it is, without contacting any
/// source. An outdated file is resolved again, keeping the hashes of the archives that stay; with
/// `Relock::never` it is an error instead.
Pending update(Session& session, const Update& how);

/// Returns an update that stores `entries` in `file`.
Update storing(const LockEntries& entries, const sys::Path& file, Relock relock);
/// Resolves the project for the version of its `request`, without reading or writing its lock file.
LockFile resolve_project(Session& session, const project::Project& project, resolve::Options options);
/// Returns `how`, completed so that it makes the project's lock file match `minictk.toml`. The lock file must
/// have the `asked` platforms, or this machine's platform if neither `asked` nor the project names any.
Update following(Session& session, const project::Project& project, const std::vector<Platform>& asked,
                 Update how);

}  // namespace minictk::lockfile
