#include <algorithm>

#include "base/sys/machine.hpp"
#include "resolve/compatibility.hpp"
#include "resolve/components.hpp"
#include "resolve/fit.hpp"
#include "spec/releases.hpp"
#include "toolkit/python/runtimes.hpp"
#include "toolkit/toolkit.hpp"

// Resolving a job, and writing it down as a lock file or a project.
namespace minictk::toolkit {
namespace {

void require_pinned(Session& session, const std::string& product, const std::string& text) {
    const auto pins = session.all_pins();
    const auto version = spec::release_version(product, text, pins);
    if (!trim(session.settings().base_url).empty() ||
        std::ranges::binary_search(spec::pinned_versions(product, pins), version))
        return;
    throw bad_usage(release_title(product, version) + " is not pinned, so it would be refused",
                    hint::because(spec::nearby_releases(product, version, pins),
                                  hint::set("name a pins file from `minictk pins add` with {}", "--pins")));
}

/// Resolves the project for a release that it does not list. Its lock file is not changed.
LockFile resolve_unlisted(Job& job, const resolve::Options& options) {
    auto& version = job.project->request.version;
    const auto file = sys::text(job.project->file);
    const bool is_auto = lowercase(trim(version)) == "auto";
    if (!is_auto)
        job.selector_origin().within(
            [&] { spec::release_version(cuda_product, version, job.session().all_pins()); });
    if (job.request.relock == Relock::never) {
        throw Error(ErrorKind::check,
                    is_auto ? fmt::format("no release that {} lists is known to fit the machine", file)
                            : fmt::format("CUDA {} is not locked, since {} does not list it", version, file),
                    "add the release to the list `cuda` there, and run `minictk lock`" |
                        hint::change("leave out {}", "--locked"));
    }
    job.project->lines["cuda"] = 0;  // errors must not point at a line of minictk.toml
    if (is_auto) {
        spec::Spec automatic{.cuda = {"auto"}, .hosts = options.platforms};
        version = resolve::fitted(job.session(), std::move(automatic), job.facts).cuda.text;
    }
    auto lock_file = lockfile::resolve_project(job.session(), job.project_to_lock(), options);
    job.reporter.note(
        fmt::format("{} does not list CUDA {}; using the project's other settings with it, and leaving the "
                    "lock file as it is",
                    file, lock_file.cuda().label()));
    return lock_file;
}

/// Warns of releases that do not fit the machine that the flags describe. If the flags name no GPU, a project
/// with other products is checked against the project's GPUs.
void warn_of_misfits(Job& job, const LockFile& lock_file) {
    auto machine = job.facts.described(job.platform());
    if (job.basis == Job::Basis::project && lock_file.releases.size() > 1 && machine.gpus.empty())
        machine.gpus = job.gpus_for(lock_file.cuda());
    resolve::warn_of_misfits(lock_file.releases, job.platform(), machine, job.reporter);
}

}  // namespace

Resolution resolve_job(Job& job, resolve::Options options, lockfile::Update for_project) {
    auto& session = job.session();
    for (const auto platform : options.platforms) {
        if (const auto warning = resolve::wrong_arm_builds(platform, sys::host_platform()))
            job.reporter.warn(*warning);
    }
    Resolution resolved;
    if (job.basis == Job::Basis::project && job.selected == Job::Selected::unlisted_release) {
        resolved.entries = {resolved.selected = resolve_unlisted(job, options)};
    } else if (job.basis == Job::Basis::project) {
        for_project.relock = job.request.relock;
        const auto how = lockfile::following(session, job.project_to_lock(), options.platforms, for_project);
        auto pending = lockfile::update(session, how);
        resolved.selected = job.use_entries(pending.entries);
        if (!job.project->gpus.empty()) job.gpus_for(resolved.selected.cuda());
        resolved.entries = std::move(pending).store(job.reporter);
        if (for_project.writes) lock_runtimes(job);
    } else if (job.basis == Job::Basis::lock_file) {
        auto request = job.request;
        if (job.narrows()) request.files.clear();
        resolved.entries = lockfile::read_named(request, options.platforms);
        resolved.selected = resolved.entries.front();
    } else {
        if (options.platforms.empty()) options.platforms = {job.platform()};
        // A lock file or a mirror is for other machines too, so this machine affects it only if the version
        // is `auto`.
        const bool counts_this_machine =
            job.platform().name == sys::host_platform() &&
            (job.installs_here || lowercase(trim(job.request.version)) == "auto");
        options.machine = [&] {
            return counts_this_machine ? job.facts.machine(job.platform())
                                       : job.facts.described(job.platform());
        };
        auto [lock_file, manifests] = resolve::from_manifests(session, job.spec(), options);
        resolved = {.selected = lock_file, .entries = {lock_file}, .manifests = std::move(manifests)};
    }
    // A `run` that has nothing to install uses no source, so it checks the manifests against their pins only
    // if a flag asks for that. If it does install, `sync` checks them.
    const auto& settings = job.settings;
    if (!job.yields_to_commands || settings.require_pin || !settings.manifest_sha256.empty()) {
        for (const auto& entry : job.installs_here ? LockEntries{resolved.selected} : resolved.entries)
            lockfile::judge_manifests(session, entry);
    }
    warn_of_misfits(job, resolved.selected);
    return resolved;
}

LockFile lock_file_for(Job& job, const Receipt* onto) {
    job.installs_here = true;
    auto lock_file = resolve_job(job, {.platforms = {job.platform()}, .onto = onto}).selected;
    if (auto& artifacts = lock_file.artifacts.at(job.platform().name);
        job.narrows() && (artifacts = resolve::for_running(artifacts)).empty())
        throw bad_usage("nothing to install: the locked components have no files that are needed at run time",
                        hint::change("leave out {}", "--files"));
    // A cached toolkit is named after its lock file's one platform.
    if (job.location.kind == Location::Kind::cached)
        std::erase_if(lock_file.artifacts, [&](const auto& own) { return own.first != job.platform().name; });
    return lock_file;
}

Selection selection_for(Job& job, const LockFile& lock_file, const Receipt* onto) {
    auto selection = lock_file.selection(job.platform());
    if (onto != nullptr)
        selection.artifacts = resolve::additions_to(artifacts_of(onto->components), selection.artifacts);
    return selection;
}

std::string cache_key(const Job& job, const Selection& selection) {
    auto whole = selection;
    std::ranges::copy(locked_runtime_archives(job, selection.platform), std::back_inserter(whole.artifacts));
    return resolve::cache_key(whole, job.basis != Job::Basis::request);
}

std::string cache_key(Job& job) {
    const auto receipt =
        job.target.mode == Mode::add ? prefix::read_receipt(locate(job).folder) : std::nullopt;
    const auto* onto = receipt ? &*receipt : nullptr;
    return cache_key(job, selection_for(job, lock_file_for(job, onto), onto));
}

LockEntries write_lock_file(Job& job, const sys::Path& output, bool contents) {
    const auto file = output.empty() || sys::is_stream(output) ? output : sys::real_path(output);
    const bool is_projects_own =
        job.basis == Job::Basis::project && file == sys::real_path(job.project->lock_file());
    if (const auto owner = output.parent_path() / project::file_name;
        !is_projects_own && output.filename() == "minictk.lock" && sys::is_present(owner)) {
        throw bad_usage(
            fmt::format("{} is the lock file of the project beside it, and can be written only from that "
                        "project's minictk.toml",
                        sys::text(file)),
            hint::set("name another file with {}", "--output") |
                ("change " + sys::text(std::filesystem::absolute(owner)) + " and name no version"));
    }
    auto entries = resolve_job(job, {.platforms = job.platforms()},
                               {.contents = contents, .writes = is_projects_own, .replaces_unreadable = true})
                       .entries;
    if (is_projects_own) return entries;
    for (auto& entry : entries) {
        if (!job.target.exclude.empty()) entry.exclude = job.target.exclude;
        spec::exclusions(entry.exclude);  // called only to refuse a faulty pattern
    }
    auto how = lockfile::storing(entries, output, job.request.relock);
    how.contents = contents;
    if (job.basis == Job::Basis::request && contents && how.relock != Relock::never)
        how.relock = Relock::update;
    return lockfile::update(job.session(), how).store(job.reporter);
}

std::vector<std::string> take_version_list(Job& job) {
    auto versions = split(replace_all(job.request.version, ", ", ","), ",");
    if (versions.size() < 2) return versions;
    const auto* needs = job.facts.needs();
    const auto fitting = std::ranges::find_if(versions, [&](const std::string& version) {
        return needs == nullptr ||
               needs->misfit(spec::release_version(cuda_product, version, job.session().all_pins())).empty();
    });
    job.request.version = fitting != versions.end() ? *fitting : versions.front();
    return versions;
}

void write_project(Job& job, project::Project project) {
    project.versions = take_version_list(job);
    const auto* needs = job.facts.needs();
    const auto& spec = job.spec();
    auto& request = project.request;
    request = {.version = spec.cuda.text,
               .components = spec::texts_of(spec.components),
               .target_platforms = spec::texts_of(spec.targets),
               .files = job.request.files};
    if (request.version.empty())
        throw bad_usage("no CUDA version was given", "name one, such as 13.0 or latest");
    if (project.versions.size() < 2) project.versions = {request.version};
    std::vector<Version> releases;
    for (const auto& version : project.versions) {
        require_pinned(job.session(), std::string(cuda_product), version);
        releases.push_back(spec::release_version(cuda_product, version, job.session().all_pins()));
        resolve::check_names(spec, releases.back());
    }
    for (const auto& [product, version] : spec.products) {
        require_pinned(job.session(), product, version.text);
        request.with.push_back(product + '=' + version.text);
    }
    for (const auto host : spec.hosts) project.platforms.emplace_back(host.name);
    spec::exclusions(project.exclude);  // these two are called only for the errors that they throw
    static_cast<void>(project.own_folder());
    auto unserved = spec::machine_named(project.gpus, "", {}).gpus;
    std::erase_if(unserved, [&](const Gpu& gpu) {
        return releases.size() > 1 && std::ranges::any_of(releases, [&](const Version& release) {
                   return resolve::gpu_fit(release, gpu) == resolve::GpuFit::fits;
               });
    });
    resolve::require_buildable(releases.front(), unserved);
    auto machine = job.facts.described(job.platform());
    if (releases.size() > 1) machine.gpus.clear();
    resolve::warn_of_misfits({{.product = std::string(cuda_product), .version = releases.front()}},
                             job.platform(), machine, job.reporter);
    // The project reads its needs from a Python environment, so minictk.toml gets only what the user named in
    // addition.
    if (needs != nullptr && needs->python && job.request.more_for_paths.empty()) {
        const auto& root = needs->python->root;
        project.python = root.empty()                           ? ".venv"
                         : sys::lies_in(root, project.folder()) ? root.lexically_relative(project.folder())
                                                                : root;
        if (job.request.version.empty()) project.versions = {""};
        request.components = spec::split_names(job.request.components);
        request.with = spec::split_lists(job.request.with);
    }
    // Parsing the text before it is written catches what later commands would refuse, such as a version
    // listed twice.
    prefix::OutputFile(project.file, job.reporter)
        .write(project::parse(project::to_toml(project), project.file).bytes);
}

}  // namespace minictk::toolkit
