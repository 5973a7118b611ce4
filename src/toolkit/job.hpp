#pragma once

#include "detect/facts.hpp"
#include "fetch/acquire/session.hpp"
#include "install/prefix/workspace.hpp"
#include "project/file.hpp"
#include "toolkit/location.hpp"

namespace minictk::toolkit {

/// A version that selects one of a project's or a lock file's releases. Where there is neither, it is the
/// version of the request.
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

/// What a command, a workflow or a program said. Whatever is empty was not said.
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
    /// With no selector, the job takes the release that an enclosing `run` or `env` selected in its project.
    bool inherits_selection = false;
    bool prefix_is_from_variable = false;  ///< MINICTK_PREFIX gave the target's prefix
};

/// What one command was asked: what to install, where, and from where. Making a job applies the rules of
/// precedence in docs/reference/rules.md. It changes nothing and asks no source.
class Job {
public:
    /// What decides the toolkit's components.
    enum class Basis { nothing, request, project, lock_file };

    /// Which of the project's releases the job is for.
    enum class Selected { default_release, other_release, unlisted_release };

    /// A job starts with only its inputs. Each kind of command then has one of the functions below decide
    /// what it needs. The project is read only if it has something to add, so that a flaw in its file stops
    /// nothing else.
    explicit Job(Inputs inputs);
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;

    Job& to_install();  ///< what, where and from where
    Job& to_select();   ///< what and from where, as for a lock file or a mirror
    Job& to_run();      ///< the cache's toolkit of a version, a named toolkit as it is, or else the project's
    Job& to_edit();     ///< as `to_repair`; other runs cannot edit the project while the job lives
    Job& to_repair();   ///< where and from where
    Job& to_inspect();  ///< only where
    Job& to_look_up();  ///< only from where

    Request request;
    Target target;  ///< `location` takes the place of its prefix
    Settings settings;
    Reporter reporter;
    detect::Facts facts;
    Basis basis = Basis::nothing;
    std::optional<project::Project> project;  ///< the version of its `request` is the selected version
    Selected selected = Selected::default_release;
    Location location;
    /// The toolkit is not to lose files while a command runs with it. Only `install` goes ahead.
    bool yields_to_commands = false;
    /// The result is a toolkit, and no lock file or mirror, so open versions must fit this machine.
    bool installs_here = false;
    /// Nothing is built with the toolkit, so its release need not be able to build for the GPUs.
    bool is_for_running = false;
    std::optional<prefix::OutputFile> project_file;  ///< after `to_edit`, for a project's toolkit

    /// Reads the project, unless that has been done or there is none.
    void find_project();

    /// The project, with what its Python environment needs now.
    const project::Project& project_to_lock();
    /// The inputs of another job with the same sources and cache, and no project.
    [[nodiscard]] Inputs inputs_for(Request other) const;

    // These are made when first asked for.
    Session& session();
    /// The request, parsed and fitted to `facts`.
    const spec::Spec& spec();

    // These are in job_releases.cpp.

    /// The project's lock file as it is on disk, whether or not it is up to date. Throws if there is none.
    const LockEntries& stored_entries();
    /// Takes these as the project's lock file from now on, and returns the selected release's entry.
    LockFile use_entries(LockEntries entries);
    /// The stored entry of the selected release, which may be out of date.
    const LockFile& stored_entry();
    std::vector<ListedRelease> listed_releases();
    /// The project's release that is used when none is selected.
    ListedRelease default_release();
    /// Throws if the job has this toolkit from MINICTK_PREFIX, and its project or MINICTK_CUDA rules it out.
    void require_allowed_prefix(const Version& release);
    [[nodiscard]] spec::Origin selector_origin() const {
        return {inputs_.selector.is_flag ? "" : "MINICTK_CUDA"};
    }
    /// The variables that make a minictk which runs in the job's environment select the same release.
    [[nodiscard]] Variables selection_variables() const;
    /// The GPUs to build for: those of `--gpu`, or else those of the project's that the release can build
    /// for. Throws for a GPU of `--gpu` that it cannot build for, and for one that no listed release can.
    std::vector<Gpu> gpus_for(const Version& release);

    /// The host platforms that were named, or that `--for` implies.
    std::vector<Platform> platforms();
    /// The last of those, or else this machine's.
    Platform platform();
    /// Whether only the files for running are wanted of a lock file, which may have more.
    [[nodiscard]] bool narrows() const;

private:
    void load_project(const sys::Path& file);
    /// Points `into` at the project's Python environment or, until that has a package for CUDA, at Python's
    /// lock file. Returns null if there is neither. `version` settles which major is meant if several would
    /// do.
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
