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

}  // namespace

resolve::Resolved resolve_job(Job& job, resolve::Options options, lockfile::Update for_project) {
    auto& session = job.session();
    for (const auto platform : options.platforms) {
        if (const auto warning = resolve::wrong_arm_builds(platform, sys::host_platform()))
            job.reporter.warn(*warning);
    }
    resolve::Resolved resolved;
    if (job.basis == Job::Basis::project) {
        for_project.relock = job.request.relock;
        const auto how = lockfile::following(session, job.project_to_lock(), options.platforms, for_project);
        auto pending = lockfile::update(session, how);
        if (!job.project->gpus.empty())
            static_cast<void>(job.gpus_for(pending.lock_file.releases.front().version));
        resolved.lock_file = std::move(pending).store(job.reporter);
        if (for_project.writes) lock_runtimes(job);
    } else if (job.basis == Job::Basis::lock_file) {
        auto request = job.request;
        if (job.narrows()) request.files.clear();
        resolved.lock_file = lockfile::read_named(request, options.platforms);
    } else {
        if (options.platforms.empty()) options.platforms = {job.platform()};
        // A lock file or a mirror is for other machines too, so this one counts there only with `auto`.
        const bool counts_this_machine =
            job.platform().name == sys::host_platform() &&
            (job.installs_here || lowercase(trim(job.request.version)) == "auto");
        options.machine = [&] {
            return counts_this_machine ? job.facts.machine(job.platform())
                                       : job.facts.described(job.platform());
        };
        resolved = resolve::from_manifests(session, job.spec(), options);
    }
    // A `run` that has nothing to install uses no source, so it judges the manifests only if asked to. If it
    // does install, `sync` judges them.
    const auto& settings = job.settings;
    if (!job.yields_to_commands || settings.require_pin || !settings.manifest_sha256.empty())
        lockfile::judge_manifests(session, resolved.lock_file);
    resolve::warn_of_misfits(resolved.lock_file.releases, job.platform(),
                             job.basis == Job::Basis::project && resolved.lock_file.releases.size() > 1
                                 ? job.project->machine(settings, job.platform())
                                 : job.facts.described(job.platform()),
                             job.reporter);
    return resolved;
}

LockFile lock_file_for(Job& job, const Receipt* onto) {
    job.installs_here = true;
    auto lock_file = resolve_job(job, {.platforms = {job.platform()}, .onto = onto}).lock_file;
    if (auto& artifacts = lock_file.artifacts.at(job.platform().name);
        job.narrows() && (artifacts = resolve::for_running(artifacts)).empty())
        throw bad_usage("nothing to install: no running program uses the locked components",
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

LockFile write_lock_file(Job& job, const sys::Path& output, bool contents) {
    const auto file = output.empty() || sys::is_stream(output) ? output : sys::real_path(output);
    const bool is_projects_own =
        job.basis == Job::Basis::project && file == sys::real_path(job.project->lock_file());
    if (const auto owner = output.parent_path() / project::file_name;
        !is_projects_own && output.filename() == "minictk.lock" && sys::is_present(owner)) {
        throw bad_usage(
            fmt::format("{} is the lock file of the project beside it, and follows only that",
                        sys::text(file)),
            hint::set("name another file with {}", "--output") |
                ("change " + sys::text(std::filesystem::absolute(owner)) + " and name no version"));
    }
    auto lock_file =
        resolve_job(job, {.platforms = job.platforms()},
                    {.contents = contents, .writes = is_projects_own, .replaces_unreadable = true})
            .lock_file;
    if (is_projects_own) return lock_file;
    if (!job.target.exclude.empty()) lock_file.exclude = job.target.exclude;
    spec::exclusions(lock_file.exclude);  // called only to refuse a faulty pattern
    auto how = lockfile::storing(lock_file, output, job.request.relock);
    how.contents = contents;
    if (job.basis == Job::Basis::request && contents && how.relock != Relock::never)
        how.relock = Relock::update;
    return lockfile::update(job.session(), how).store(job.reporter);
}

void write_project(Job& job, project::Project project) {
    const auto* needs = job.facts.needs();
    const auto& spec = job.spec();
    auto& request = project.request;
    request = {.version = spec.cuda.text,
               .components = spec::texts_of(spec.components),
               .target_platforms = spec::texts_of(spec.targets),
               .files = job.request.files};
    require_pinned(job.session(), std::string(cuda_product), request.version);
    for (const auto& [product, version] : spec.products) {
        require_pinned(job.session(), product, version.text);
        request.with.push_back(product + '=' + version.text);
    }
    for (const auto host : spec.hosts) project.platforms.emplace_back(host.name);
    const auto cuda = spec::release_version(cuda_product, request.version, job.session().all_pins());
    resolve::check_names(spec, cuda);
    spec::exclusions(project.exclude);  // these two are called only for the errors that they throw
    static_cast<void>(project.own_folder());
    resolve::require_buildable(cuda, spec::machine_named(project.gpus, "", {}).gpus);
    resolve::warn_of_misfits({{.product = std::string(cuda_product), .version = cuda}}, job.platform(),
                             job.facts.described(job.platform()), job.reporter);
    // The project follows a Python environment, so the file has only what was said beside that.
    if (needs != nullptr && needs->python && job.request.more_for_paths.empty()) {
        const auto& root = needs->python->root;
        project.python = root.empty()                           ? ".venv"
                         : sys::lies_in(root, project.folder()) ? root.lexically_relative(project.folder())
                                                                : root;
        if (job.request.version.empty()) request.version.clear();
        request.components = spec::split_names(job.request.components);
        request.with = spec::split_lists(job.request.with);
    }
    prefix::OutputFile(project.file, job.reporter).write(project::to_toml(project));
}

}  // namespace minictk::toolkit
