#pragma once

#include "install/change/change.hpp"
#include "project/lockfile/lockfile.hpp"
#include "toolkit/job.hpp"

// What the commands do with a `Job`.
namespace minictk::toolkit {

/// A toolkit whose receipt has been read.
struct OpenToolkit {
    sys::Path folder;
    Receipt receipt;
    /// While these are held, the toolkit is not pruned, and only `install` takes files out of it.
    std::vector<sys::FileLock> leases = {};
};

// In locking.cpp.

struct Resolution {
    LockFile selected;    ///< the entry of the release that the job is for
    LockEntries entries;  ///< that entry, and the entries of the other listed releases
    std::vector<formats::Manifest> manifests = {};  ///< none unless the job's basis is its request
};

/// Resolves the job to lock file entries. Depending on the job's basis, they come from the project's lock
/// file, updated as `for_project` says; from the named lock file; or from manifests. An empty
/// `options.platforms` means all of a lock file's platforms or, for manifests, the job's platform.
Resolution resolve_job(Job& job, resolve::Options options, lockfile::Update for_project = {});
/// Returns the lock file for the job's platform. In add mode, `onto` is the prefix's current receipt.
LockFile lock_file_for(Job& job, const Receipt* onto = nullptr);
/// Returns the job's archives in `lock_file`, without the archives that the installed toolkit `onto` makes
/// unnecessary.
Selection selection_for(Job& job, const LockFile& lock_file, const Receipt* onto = nullptr);
std::string cache_key(const Job& job, const Selection& selection);
/// Returns the cache key that `sync` would give, without examining the prefix's files.
std::string cache_key(Job& job);

/// Resolves the job, and writes the result to the lock file `output`, unless `output` is empty. A project's
/// own lock file is written only if the job's basis is that project. With `contents`, every archive gets a
/// content hash.
LockEntries write_lock_file(Job& job, const sys::Path& output, bool contents);
/// Returns the versions of a request that may list several with commas, as that of `init` does. The request
/// keeps only the first version that suits what `--for` names.
std::vector<std::string> take_version_list(Job& job);
/// Checks the job's request, and writes it to minictk.toml. `project` supplies the file's other keys. The
/// version "auto" and `--for` are written as what they resolve to on this machine.
void write_project(Job& job, project::Project project);

// In sync.cpp.

struct Synced {
    OpenToolkit toolkit;  ///< after a dry run, only its folder is known
    Selection selection;
    std::map<std::string, Component::Status> statuses;  ///< by label; a skipped component has none
    std::vector<std::string> removed;
    bool has_changed = false;  ///< in a dry run: would change

    /// The selected artifacts that were not skipped.
    [[nodiscard]] std::vector<Artifact> installed() const {
        auto artifacts = selection.artifacts;
        std::erase_if(artifacts,
                      [&](const Artifact& artifact) { return !statuses.contains(artifact.label()); });
        return artifacts;
    }
};

/// Brings the job's toolkit up to date; every install goes through here. `resolved` is the job's lock file,
/// if the caller already has it.
Synced sync(Job& job, std::optional<LockFile> resolved = {});
/// Returns the toolkit for `run` and `env`, with its leases. It is synced first, unless it is up to date or
/// the job only names its folder.
OpenToolkit use_toolkit(Job& job);
/// Describes how a project's toolkit or lock file differs from its `minictk.toml`. Returns an empty string if
/// both match, or if the toolkit is not a project's.
std::string difference_from_project(Job& job, const OpenToolkit& toolkit);

// In switch.cpp.

/// Restores the location's toolkit if it is a shared project's and has been retired; see
/// install/change/retire.hpp.
void revive(Job& job, const Location& location);
/// Throws if a command is still running with a release that the job's project no longer lists.
void require_free_to_switch(Job& job);
/// If the job follows its project, retires the shared toolkits of the releases that the project no longer
/// lists. For the default release, it also points the link `.minictk/cuda` at the location.
void switch_to(Job& job, const Location& location, const Version& release);
/// Makes the project's folder `.minictk`, which git ignores. Returns false if a file has that name.
bool make_state_folder(const sys::Path& project);

// In open.cpp.

/// Returns where the job's toolkit is now. For a shared project, that is the folder of the locked release.
Location locate(Job& job);
/// Finds the job's toolkit and reads its receipt, without taking a lock.
OpenToolkit open(Job& job);

struct Ownership {
    std::string path;                 ///< as the receipt spells it
    std::vector<std::string> owners;  ///< each component that brings this content, or "minictk"
};
/// Returns the components that installed `file`, a path relative to the working folder or to the toolkit's
/// folder.
Ownership owner(const OpenToolkit& toolkit, const sys::Path& file);
/// Returns the files in a toolkit that minictk did not install. The list is empty if the toolkit has no
/// readable receipt.
std::vector<std::string> users_files(const sys::Path& folder);

// In amend.cpp.

/// Hashes every file and compares it with the receipt. If `repairs` is set, it then replaces the changed and
/// missing files, using the receipt's paths and hashes.
std::pair<OpenToolkit, Verification> verify(Job& job, bool repairs);
/// Adds components to the job's toolkit as if the original install had named them: from the same manifest,
/// for the same targets, and with the same file set and exclusions.
Synced add_components(Job& job, const std::vector<std::string>& names);
/// Takes components out of the job's toolkit.
Synced remove_components(Job& job, const std::vector<std::string>& names);
/// Edits the job's `minictk.toml`, and then syncs and locks the project. If that fails, the edit is undone.
Synced edit_project(Job& job, const project::Edit& edit);

}  // namespace minictk::toolkit
