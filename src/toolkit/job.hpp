#pragma once

#include "detect/facts.hpp"
#include "fetch/acquire/session.hpp"
#include "install/prefix/workspace.hpp"
#include "project/file.hpp"
#include "toolkit/location.hpp"

namespace minictk::toolkit {

/// A version that selects one of a project's or a lock file's releases. With no project or lock file, it is
/// the version to install.
struct Selector {
    std::string version;  ///< from `--cuda` or MINICTK_CUDA
    bool is_flag = false;
};

/// One of the versions that a project lists.
struct ListedRelease {
    std::string version;  ///< as `minictk.toml` has it
    Version release;      ///< the locked release, or else the newest pinned release that the version includes
    bool is_locked = false;
};

/// What a command line, a workflow or a program asked for. An empty field was not given.
struct Inputs {
    Request request = {};
    Target target = {};
    Settings settings = {};
    std::vector<std::string> platforms = {};  ///< for commands that take several host platforms
    sys::Path folder = {};                    ///< where to look for a project and a lone `minictk.lock`
    sys::Path active = {};                    ///< a toolkit to use in place of a missing ./cuda_toolkit
    sys::Path users_cache = {};               ///< takes the place of a cache that cannot be written to
    Observer observer = {};
    Selector selector = {};
    /// If set, a job with no selector uses the release that an enclosing `run` or `env` selected in the same
    /// project.
    bool inherits_selection = false;
    bool prefix_is_from_variable = false;  ///< MINICTK_PREFIX gave the target's prefix
};

/// What one command was asked to do: what to install, where, and from which sources. Making a job applies the
/// rules of precedence in docs/reference/rules.md. It changes no file and contacts no source.
class Job {
public:
    /// What decides the toolkit's components.
    enum class Basis { nothing, request, project, lock_file };

    /// Which of the project's releases the job is for.
    enum class Selected { default_release, other_release, unlisted_release };

    /// A job starts with only its inputs. Each kind of command then calls one of the `to_` functions below,
    /// which decides only what that command needs. minictk.toml is read only if the job depends on it, so
    /// that a mistake in that file does not stop unrelated commands.
    explicit Job(Inputs inputs);
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;

    /// Decides what to install, the location and the sources.
    Job& to_install();
    /// Decides what to select and the sources, as for a lock file or a mirror.
    Job& to_select();
    /// Decides the toolkit to run with: a cached toolkit for a version, a named toolkit as it is, or else the
    /// project's toolkit.
    Job& to_run();
    /// As `to_repair`, and keeps other runs from editing the project while the job exists.
    Job& to_edit();
    /// Decides the location and the sources.
    Job& to_repair();
    /// Decides only the location.
    Job& to_inspect();
    /// Decides only the sources.
    Job& to_look_up();

    Request request;
    Target target;  ///< use `location` rather than this target's prefix
    Settings settings;
    Reporter reporter;
    detect::Facts facts;
    Basis basis = Basis::nothing;
    std::optional<project::Project> project;  ///< the version of its `request` is the selected version
    Selected selected = Selected::default_release;
    Location location;
    /// If set, no file is removed from the toolkit while a command is running with it. `install` does not set
    /// it.
    bool yields_to_commands = false;
    /// The result is a toolkit, not a lock file or a mirror, so a version that is not exact must resolve to a
    /// release that fits this machine.
    bool installs_here = false;
    /// Nothing is built with the toolkit, so its release need not be able to build for the GPUs.
    bool is_for_running = false;
    std::optional<prefix::OutputFile> project_file;  ///< after `to_edit`, for a project's toolkit

    /// Finds and reads minictk.toml. Does nothing if it has been read already or there is no project.
    void find_project();

    /// Returns the project, including what its Python environment needs now.
    const project::Project& project_to_lock();
    /// Returns the inputs for another job, which has the same sources and cache but no project.
    [[nodiscard]] Inputs inputs_for(Request other) const;

    // These are made when first asked for.
    Session& session();
    /// The request, parsed and fitted to `facts`.
    const spec::Spec& spec();

    // These are in job_releases.cpp.

    /// Returns the project's lock file as it is on disk, whether or not it is up to date. Throws if it does
    /// not exist.
    const LockEntries& stored_entries();
    /// Uses `entries` as the project's lock file from now on, and returns the selected release's entry.
    LockFile use_entries(LockEntries entries);
    /// The stored entry of the selected release, which may be out of date.
    const LockFile& stored_entry();
    std::vector<ListedRelease> listed_releases();
    /// The project's release that is used when none is selected.
    ListedRelease default_release();
    /// Throws if MINICTK_PREFIX named the toolkit, and the project or MINICTK_CUDA does not allow its
    /// release.
    void require_allowed_prefix(const Version& release);
    [[nodiscard]] spec::Origin selector_origin() const {
        return {inputs_.selector.is_flag ? "" : "MINICTK_CUDA"};
    }
    /// Returns the variables that make a nested run of minictk select the same release.
    [[nodiscard]] Variables selection_variables() const;
    /// Returns the GPUs to build for: the GPUs of `--gpu`, or else the project's GPUs that the release can
    /// build for. Throws if the release cannot build for a GPU of `--gpu`, or if no listed release can build
    /// for one of the project's GPUs.
    std::vector<Gpu> gpus_for(const Version& release);

    /// The host platforms that were named, or that `--for` implies.
    std::vector<Platform> platforms();
    /// Returns the last of `platforms()`, or else this machine's platform.
    Platform platform();
    /// Returns true if only the runtime files of a lock file's components are wanted. The lock file may
    /// select more.
    [[nodiscard]] bool narrows() const;

private:
    void load_project(const sys::Path& file);
    /// Returns the needs of the project's Python environment, read through `into`. If the environment has no
    /// package for CUDA yet, Python's lock file is read instead. Returns null if there is neither. `version`
    /// chooses the major version if several are possible.
    const detect::Needs* read_python(const std::string& version, detect::Facts& into) const;
    void select_release();
    void choose_basis(bool takes_lone_lock_file);
    void choose_location();
    void choose_cache();
    void choose_sources();

    Inputs inputs_;
    bool has_read_python_ = false;
    bool names_own_python_ = false;  ///< `--for` named the project's own environment
    bool has_selected_ = false;
    std::optional<std::string> default_version_;
    bool has_noted_gpus_ = false;
    std::optional<Session> session_;
    std::optional<spec::Spec> spec_;
    std::optional<LockEntries> stored_entries_;
};

}  // namespace minictk::toolkit
