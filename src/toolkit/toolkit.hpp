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
    LockEntries entries;  ///< with those of the project's or the lock file's other releases
    std::vector<formats::Manifest> manifests = {};  ///< none unless the job's basis is its request
};

/// What the job's basis comes to: the project's lock file, brought up to date as `for_project` says; the
/// named lock file; or one that is made of manifests. With no `options.platforms`, it is for all that a lock
/// file has, or else for this machine's.
Resolution resolve_job(Job& job, resolve::Options options, lockfile::Update for_project = {});
/// The lock file for the job's one platform. `onto` is the receipt of the prefix that is being added to.
LockFile lock_file_for(Job& job, const Receipt* onto = nullptr);
/// The job's archives in that lock file, without those that `onto` makes needless.
Selection selection_for(Job& job, const LockFile& lock_file, const Receipt* onto = nullptr);
std::string cache_key(const Job& job, const Selection& selection);
/// The cache key that `sync` would give, with no look at the prefix's files.
std::string cache_key(Job& job);

/// Resolves the job, and writes that to the lock file `output` unless that is empty. A project's own is
/// written only if the job follows that project. With `contents`, every archive gets a content hash.
LockEntries write_lock_file(Job& job, const sys::Path& output, bool contents);
/// Returns the versions of a request that may list several with commas, as that of `init` does. The request
/// keeps only the first version that suits what `--for` names.
std::vector<std::string> take_version_list(Job& job);
/// Checks the job's request, and writes it down as `project`, which has the other keys. The version "auto"
/// and `--for` are written as what they mean here.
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

/// The one way to bring a toolkit up to date. `resolved` is what the job comes to, if that is already known.
Synced sync(Job& job, std::optional<LockFile> resolved = {});
/// The toolkit of `run` and `env`, with its leases. It is synced first, unless it is up to date or the job
/// only names its folder.
OpenToolkit use_toolkit(Job& job);
/// How a project's toolkit or lock file differs from its `minictk.toml`; empty if neither does, and for any
/// other toolkit.
std::string difference_from_project(Job& job, const OpenToolkit& toolkit);

// In switch.cpp.

/// Takes the location's folder out of retirement, if it is a shared project's; see install/change/retire.hpp.
void revive(Job& job, const Location& location);
/// Throws if the job's project has dropped a release with which a command is still running.
void require_free_to_switch(Job& job);
/// If the job follows its project, retires the shared toolkits of the releases that the project no longer
/// lists. For the default release, it also points the link `.minictk/cuda` at the location.
void switch_to(Job& job, const Location& location, const Version& release);
/// Makes the project's folder `.minictk`, which git ignores. Returns false if a file has that name.
bool make_state_folder(const sys::Path& project);

// In open.cpp.

/// Where the job's toolkit lies now. For a shared project, that is the folder of the locked release.
Location locate(Job& job);
/// Takes no lock.
OpenToolkit open(Job& job);

struct Ownership {
    std::string path;                 ///< as the receipt spells it
    std::vector<std::string> owners;  ///< each component that brings this content, or "minictk"
};
/// `file` is a path from the working folder or from the toolkit's.
Ownership owner(const OpenToolkit& toolkit, const sys::Path& file);
/// The files in a toolkit that minictk did not install; none if it has no readable receipt.
std::vector<std::string> users_files(const sys::Path& folder);

// In amend.cpp.

/// Hashes every file. If it `repairs`, it then replaces those that differ, by the receipt's paths and hashes.
std::pair<OpenToolkit, Verification> verify(Job& job, bool repairs);
/// Adds components to the job's toolkit as if its own install had named them: from the same manifest, for the
/// same targets, and with the same set of files and exclusions.
Synced add_components(Job& job, const std::vector<std::string>& names);
/// Takes components out of the job's toolkit.
Synced remove_components(Job& job, const std::vector<std::string>& names);
/// Edits the job's `minictk.toml`, and then syncs and locks the project. If that fails, the edit is undone.
Synced edit_project(Job& job, const project::Edit& edit);

}  // namespace minictk::toolkit
