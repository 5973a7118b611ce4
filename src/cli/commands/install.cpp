#include "cli/commands/commands.hpp"
#include "toolkit/python/runtimes.hpp"

namespace minictk::cli {
namespace {

using toolkit::Synced;

bool is_kept(const Synced& synced, const Artifact& artifact) {
    return synced.statuses.at(artifact.label()) == Component::Status::kept;
}

Json to_json(const Job& job, const Synced& synced) {
    const auto& selection = synced.selection;
    std::vector<std::string> kept;
    std::vector<std::string> skipped;
    for (const auto& artifact : selection.artifacts) {
        const bool is_skipped = !synced.statuses.contains(artifact.label());
        if (is_skipped || is_kept(synced, artifact))
            (is_skipped ? skipped : kept).push_back(artifact.label());
    }
    const auto describe = [](const Artifact& artifact) -> Json {
        return archive_fields(artifact).set("product", artifact.release.product);
    };
    auto json = Json::object()
                    .set("version", selection.releases.front().version.label())
                    .set("platform", selection.platform.name)
                    .set("components", Json::array(synced.installed(), describe))
                    .set("kept", kept)
                    .set("removed", synced.removed)
                    .set("skipped", skipped)
                    .set("changed", synced.has_changed);
    if (!job.target.dry_run)
        json.set("prefix", sys::text(synced.toolkit.folder))
            .set("cache_key", toolkit::cache_key(job, selection));
    return json;
}

void print_plan(Console& console, const Synced& synced) {
    std::vector<std::vector<std::string>> rows;
    std::uint64_t bytes = 0;
    for (const auto& artifact : synced.installed()) {
        rows.push_back({label_of(artifact), artifact.version, human_size(artifact.size),
                        is_kept(synced, artifact) ? "already installed" : ""});
        bytes += is_kept(synced, artifact) ? 0 : artifact.size;
    }
    for (const auto& name : synced.removed) rows.push_back({name, "", "", "to be removed"});
    console.print(table(rows));
    console.line(fmt::format("{} in {}: {} to download, less what the cache has", synced.selection.title(),
                             sys::text(synced.toolkit.folder), human_size(bytes)));
}

void print_summary(const Call& call, const Synced& synced, Mode mode) {
    const auto what = counted(synced.installed().size(), "component") + " of " + synced.selection.title();
    const auto where = sys::text(synced.toolkit.folder);
    if (!synced.removed.empty()) call.console.note("removed " + join(synced.removed, ", "));
    call.console.summary(!synced.has_changed ? fmt::format("{} is up to date: {}", where, what)
                         : mode == Mode::add ? fmt::format("Added {} to {}", what, where)
                                             : fmt::format("Installed {} in {}", what, where));
    if (synced.has_changed && mode == Mode::replace && call.console.is_terminal()) {
        const auto env = call.arguments.has("--prefix")
                             ? "minictk env -p " + quote(where, sys::on_windows ? "powershell" : "sh")
                             : "minictk env";
        call.console.note("to use it in this shell: " + (sys::on_windows
                                                             ? env + " | Out-String | Invoke-Expression"
                                                             : fmt::format("eval \"$({})\"", env)));
    }
}

int run_install(const Call& call) {
    CommandJob job(call, &Job::to_install);
    const auto synced = toolkit::sync(job);
    if (synced.has_changed && job.basis != Job::Basis::project) warn_if_projects(job);
    if (const auto* needs = job.facts.needs(); needs != nullptr && job.basis != Job::Basis::project) {
        for (const auto& [major, supplies] : needs->other_majors) {
            job.reporter.warn(
                fmt::format("a toolkit holds one major version, so it lacks {} of CUDA {}; `minictk run "
                            "--for` and `minictk attach` supply those too",
                            join_some(supplies.components), major));
        }
    } else if (job.location.is_projects() && !job.target.dry_run) {
        toolkit::use_runtimes(job);
    }
    print_outcome(call, job, synced);
    return 0;
}

}  // namespace

void warn_if_projects(const Job& job) {
    if (!job.location.is_projects() || job.target.dry_run) return;
    job.reporter.warn(
        fmt::format("the next `run` or `env` will not keep this change; edit {} to keep it, or name another "
                    "folder with --prefix",
                    sys::text(job.project->file)));
}

void print_outcome(const Call& call, const Job& job, const Synced& synced) {
    if (call.wants_json()) {
        call.console.print(to_json(job, synced));
    } else if (job.target.dry_run) {
        print_plan(call.console, synced);
    } else {
        print_summary(call, synced, job.target.mode);
    }
}

Command install_command() {
    const Options own{
        cuda_option(),
        for_option(),
        lock_option(),
        locked_option(),
        platform_option(),
        prefix_option(),
        mode_option(),
        exclude_option(),
        {"--force", "", "Delete or overwrite files in the toolkit's folder that minictk did not install"},
        {"--dry-run", "", "Show what would be installed, and change nothing"}};
    return {.name = "install",
            .summary = "Install a toolkit, or add components to an existing toolkit",
            .examples = {"install 13.0.2", "install 12.8 -c nvcc,cublas -p ~/cuda-12 --files build",
                         "install 12.8 -c nvcc --target-platform linux-aarch64",
                         "install latest -c sanitizer --mode add", "install 13.0.2 --with cudnn=9.14.0",
                         "install --lock minictk.lock", "install auto --gpu v100 --driver 535",
                         "install --for ./app --files runtime"},
            .options = selection_options() + own + fetch_options(),
            .run = run_install};
}

}  // namespace minictk::cli
