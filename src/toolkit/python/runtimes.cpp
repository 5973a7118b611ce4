#include "toolkit/python/runtimes.hpp"

#include <algorithm>

#include "resolve/fit.hpp"

namespace minictk::toolkit {
namespace {

bool follows_python(const Job& job) {
    return job.project && !job.project->python.empty() && job.request.for_path.empty() &&
           job.selected != Job::Selected::unlisted_release &&
           (job.basis == Job::Basis::project || job.location.is_projects());
}

sys::Path lock_file_of(const Job& job, std::uint64_t major) {
    return job.project->folder() / fmt::format("minictk-cuda{}.lock", major);
}

LockFile read_runtime(const sys::Path& file) {
    return lockfile::read(file, hint::run("run {}", "lock --update")).front();
}

Inputs inputs_for_runtime(Job& job, std::uint64_t major, const detect::Supplies& supplies) {
    auto inputs = job.inputs_for({.version = fmt::format("{}.x", major),
                                  .components = supplies.components,
                                  .with = resolve::products_of(supplies, job.facts.needs()->who),
                                  .files = "runtime"});
    inputs.settings.manifest_sha256.clear();  // that pin is for the main toolkit's release
    return inputs;
}

}  // namespace

void lock_runtimes(Job& job) {
    const auto* needs = follows_python(job) ? job.facts.needs() : nullptr;
    if (needs == nullptr || needs->python->root.empty() || job.target.dry_run) return;
    const auto relock = job.request.relock;
    for (const auto& file : relock == Relock::update ? runtime_lock_files(job) : std::vector<sys::Path>()) {
        const auto is_its_file = [&](const auto& other) { return lock_file_of(job, other.first) == file; };
        if (std::ranges::none_of(needs->other_majors, is_its_file) && !sys::try_remove_file(file))
            job.reporter.note(fmt::format("removed {}, which no package needs", sys::text(file)));
    }
    for (const auto& [major, supplies] : needs->other_majors) {
        const auto file = lock_file_of(job, major);
        auto lacking = supplies.components;
        for (const auto& artifact : relock != Relock::update && sys::is_present(file)
                                        ? read_runtime(file).archives()
                                        : std::vector<Artifact>())
            std::erase_if(lacking, [&](const std::string& name) {
                return name == artifact.name || is_among(name, artifact.parts);
            });
        if (lacking.empty()) continue;
        if (relock == Relock::never) {
            throw Error(
                ErrorKind::check,
                fmt::format("{} does not lock {}, which the environment needs", sys::text(file),
                            join_some(lacking)),
                hint::run("run {} and commit the result", "lock") | hint::change("leave out {}", "--locked"));
        }
        auto inputs = inputs_for_runtime(job, major, supplies);
        if (inputs.settings.gpus.empty()) inputs.settings.gpus = job.project->gpus;
        inputs.platforms = job.project->platforms;
        std::erase_if(inputs.platforms,
                      [](const std::string& name) { return spec::platform_or_own(name).is_windows(); });
        Job runtime(std::move(inputs));
        write_lock_file(runtime.to_select(), file, false);
        job.reporter.note(fmt::format("locked the libraries of CUDA {} in {}", major, sys::text(file)));
    }
}

std::vector<sys::Path> runtime_lock_files(const Job& job) {
    std::vector<sys::Path> files;
    for (const auto& name :
         follows_python(job) ? sys::list(job.project->folder()) : std::vector<std::string>()) {
        if (glob_matches("minictk-cuda[0-9][0-9].lock", name)) files.push_back(job.project->folder() / name);
    }
    return files;
}

std::vector<Artifact> locked_runtime_archives(const Job& job, Platform platform) {
    std::vector<Artifact> archives;
    for (const auto& file : runtime_lock_files(job))
        std::ranges::copy(read_runtime(file).artifacts[platform.name], std::back_inserter(archives));
    return archives;
}

std::vector<OpenToolkit> use_runtimes(Job& job) {
    std::vector<OpenToolkit> runtimes;
    const auto* needs = job.facts.needs();
    if (needs == nullptr) return runtimes;
    for (const auto& [major, supplies] : needs->other_majors) {
        auto inputs = inputs_for_runtime(job, major, supplies);
        if (follows_python(job))
            inputs.request = {
                .lock = lock_file_of(job, major),
                .relock = job.request.relock == Relock::never ? Relock::never : Relock::as_needed};
        // A runtime builds nothing, so a GPU that it could not build for is no reason to refuse it.
        Job runtime(std::move(inputs));
        runtime.is_for_running = true;
        runtimes.push_back(use_toolkit(runtime.to_run()));
    }
    return runtimes;
}

std::vector<sys::Path> runtime_folders(Job& job) {
    std::vector<sys::Path> folders;
    auto location = job.location;
    location.kind = Location::Kind::cached;
    location.cache = job.settings.cache_dir;
    for (const auto& file : location.cache.empty() ? std::vector<sys::Path>() : runtime_lock_files(job)) {
        auto lock_file = read_runtime(file);
        std::erase_if(lock_file.artifacts, [&](const auto& own) { return own.first != job.platform().name; });
        if (!lock_file.artifacts.empty()) folders.push_back(location.already_holding(lock_file).folder);
    }
    return folders;
}

sys::Path where_is(const detect::Want& want, const std::vector<sys::Path>& toolkits) {
    if (!want.found.empty()) return want.found;
    for (const auto& toolkit : toolkits) {
        for (const char* folder : {"lib64", "nvvm/lib64"}) {
            if (sys::is_present(toolkit / folder / want.library)) return toolkit / folder / want.library;
        }
    }
    return {};
}

}  // namespace minictk::toolkit
