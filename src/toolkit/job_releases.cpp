#include <algorithm>

#include "base/sys/folder.hpp"
#include "project/lockfile/lockfile.hpp"
#include "spec/releases.hpp"
#include "toolkit/job.hpp"

// A project can list several releases of CUDA. This file decides which of them a job is for.
namespace minictk::toolkit {
namespace {

/// This variable holds "VERSION@PROJECT" when the activated release is not the project's default. Without it,
/// a build that runs minictk again, as the CMake module does, would get the default release. The project is
/// part of the value so that other projects ignore it.
constexpr const char* selected_variable = "MINICTK_SELECTED";

/// Returns the newest release with a built-in pin that matches the version. If there is no such release, as
/// when only the user's own pins have it, returns the version's own numbers.
Version newest_release_of(const std::string& version) try {
    return spec::release_version(cuda_product, version, formats::builtin_pins());
} catch (const Error&) {
    return Version::parse(version.substr(0, version.find(".x"))).value_or(Version());
}

bool can_build(const Version& release, const Gpu& gpu) {
    return resolve::misfit(release, {.gpus = {gpu}}).empty();
}

std::string versions_of(const std::vector<ListedRelease>& listed) {
    std::vector<std::string> labels;
    for (const auto& one : listed) labels.push_back(one.is_locked ? one.release.label() : one.version);
    return join(labels, ", ");
}

}  // namespace

const LockEntries& Job::stored_entries() {
    if (stored_entries_) return *stored_entries_;
    const auto file = project->lock_file();
    if (!sys::is_present(file))
        throw failed(sys::text(file) + " does not exist", hint::run("run {} first", "install"));
    return stored_entries_.emplace(lockfile::read(file, hint::run("run {}", "lock")));
}

const LockFile& Job::stored_entry() {
    const auto& entries = stored_entries();
    const auto& version = project->request.version;
    const auto own = std::ranges::find(entries, lowercase(version), &LockFile::listed_as);
    if (own != entries.end()) return *own;
    if (project->versions.size() == 1) return entries.front();
    throw failed(fmt::format("{} has no entry for CUDA {}", sys::text(project->lock_file()), version),
                 hint::run("run {} first", "install"));
}

LockFile Job::use_entries(LockEntries entries) {
    stored_entries_ = std::move(entries);
    const auto& entry = stored_entry();
    // The entry was selected before it was locked, so check its release: the source may have lacked the
    // expected release.
    if (const auto& asked = inputs_.selector.version;
        !asked.empty() && lowercase(asked) != "auto" && !spec::includes(asked, entry.cuda())) {
        throw Error(ErrorKind::check,
                    fmt::format("the project's version {} is locked at CUDA {}, and not at {}",
                                project->request.version, entry.cuda().label(), asked),
                    fmt::format("select {}, or write {} in {}", entry.cuda().label(), asked,
                                sys::text(project->file)));
    }
    return entry;
}

std::vector<ListedRelease> Job::listed_releases() {
    std::span<const LockFile> entries;
    try {
        entries = stored_entries();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): whatever needs the lock file reports this
    }
    std::vector<ListedRelease> listed;
    for (const auto& version : project->versions) {
        const auto own = std::ranges::find_if(entries, [&](const LockFile& entry) {
            return version.empty() || entry.listed_as() == lowercase(version) ||
                   (entries.size() == 1 && project->versions.size() == 1 &&
                    spec::includes(version, entry.cuda()));
        });
        const bool is_locked = own != entries.end();
        listed.push_back({version, is_locked ? own->cuda() : newest_release_of(version), is_locked});
    }
    return listed;
}

ListedRelease Job::default_release() {
    const auto listed = listed_releases();
    if (listed.size() == 1 || project->python.empty()) return listed.front();
    if (!default_version_) {
        detect::Facts of_python(settings);
        of_python.memory = facts.memory;
        const auto* needs = read_python(listed.front().version, of_python);
        // The same minor version as the environment's is best, and the same major comes next.
        const auto distance = [&](const ListedRelease& one) {
            if (needs == nullptr) return 0;
            return !needs->misfit(one.release).empty() ? 2 : !needs->other_minor(one.release).empty() ? 1 : 0;
        };
        default_version_ = std::ranges::min(listed, {}, distance).version;
    }
    return *std::ranges::find(listed, *default_version_, &ListedRelease::version);
}

void Job::select_release() {
    if (std::exchange(has_selected_, true)) return;
    auto& asked = inputs_.selector.version;
    const auto inherited = sys::variable(settings.variables, selected_variable);
    const bool inherits = asked.empty() && inputs_.inherits_selection && request.version.empty() &&
                          request.lock.empty() && inherited.ends_with('@' + project_id(project->folder()));
    if (inherits) asked = inherited.substr(0, inherited.rfind('@'));
    if (asked.empty() && project->versions.size() == 1) return;

    const auto usual = default_release();
    project->request.version = usual.version;
    if (asked.empty()) return;
    auto listed = listed_releases();
    std::ranges::stable_sort(listed, std::greater(), &ListedRelease::release);
    const auto word = lowercase(trim(asked));
    auto own = std::ranges::find(listed, word, [](const auto& one) { return lowercase(one.version); });
    if (own == listed.end()) {
        own = std::ranges::find_if(listed, [&](const ListedRelease& one) {
            if (word == "latest") return one.release == newest_release_of(word);
            if (word != "auto") return spec::includes(asked, one.release);
            const auto machine = facts.machine(platform());
            return machine.is_known() && resolve::misfit(one.release, machine).empty();
        });
    }
    selected = own == listed.end()             ? Selected::unlisted_release
               : own->version == usual.version ? Selected::default_release
                                               : Selected::other_release;
    project->request.version = own == listed.end() ? asked : own->version;
    if (inherits && selected != Selected::default_release && !project_file) {
        reporter.note(fmt::format(
            "using CUDA {}, which this environment was set up for; --cuda {} selects the project's default",
            asked, usual.is_locked ? usual.release.label() : usual.version));
    }
}

Variables Job::selection_variables() const {
    const auto& selector = inputs_.selector;
    Variables variables;
    if (selector.is_flag && !sys::variable(settings.variables, "MINICTK_CUDA").empty())
        variables["MINICTK_CUDA"] = selector.version;
    if (project && !selector.version.empty() && basis != Basis::nothing &&
        (basis != Basis::project || selected != Selected::default_release)) {
        variables[selected_variable] =
            (basis == Basis::project ? project->request.version : selector.version) + '@' +
            project_id(project->folder());
    }
    return variables;
}

void Job::require_allowed_prefix(const Version& release) {
    if (!inputs_.prefix_is_from_variable) return;
    const auto refuse = [&](const std::string& wanted, const Hint& hint) {
        return bad_usage(fmt::format("MINICTK_PREFIX names {}, which is CUDA {}, but {}",
                                     sys::text(location.folder), release.label(), wanted),
                         "unset MINICTK_PREFIX" | hint);
    };
    if (const auto& asked = inputs_.selector.version;
        !asked.empty() && lowercase(asked) != "auto" && !spec::includes(asked, release))
        throw refuse("MINICTK_CUDA is " + asked, "unset MINICTK_CUDA");
    find_project();
    if (!project) return;
    const auto listed = listed_releases();
    const auto allows_it = [&](const ListedRelease& one) {
        return one.release.first(2) == release.first(2) ||
               (!one.is_locked && (one.version.empty() || spec::includes(one.version, release)));
    };
    if (std::ranges::none_of(listed, allows_it)) {
        throw refuse(fmt::format("the project in {} is for CUDA {}", sys::text(project->folder()),
                                 versions_of(listed)),
                     fmt::format("add \"{}\" to the list `cuda` in {}", release.first(2).label(),
                                 sys::text(project->file)));
    }
}

std::vector<Gpu> Job::gpus_for(const Version& release) {
    auto gpus = facts.described({}).gpus;
    if (!gpus.empty() || !project) {
        resolve::require_buildable(release, gpus);
        return gpus;
    }
    std::vector<std::string> left_out;
    gpus = project->machine({}, {}).gpus;
    std::erase_if(gpus, [&](const Gpu& gpu) {
        const auto builds_it = [&](const ListedRelease& one) { return can_build(one.release, gpu); };
        if (can_build(release, gpu) || std::ranges::none_of(listed_releases(), builds_it)) return false;
        left_out.push_back(gpu.label());
        return true;
    });
    project->origin("gpus").within([&] { resolve::require_buildable(release, gpus); });
    if (!left_out.empty() && !std::exchange(has_noted_gpus_, true)) {
        reporter.note(fmt::format("leaving out {}, which CUDA {} cannot build for", join(left_out, " and "),
                                  release.label()));
    }
    return gpus;
}

}  // namespace minictk::toolkit
