#include <algorithm>

#include "cli/commands/commands.hpp"

namespace minictk::cli {
namespace {

/// Returns the project's releases, from which a CI matrix can be made. The list is empty outside a project.
Json entries_of(Job& job) {
    auto entries = Json::array();
    if (!job.project) return entries;
    const auto usual = job.default_release().version;
    for (const auto& [version, release, is_locked] : job.listed_releases()) {
        entries.push(Json::object()
                         .set("cuda", version.empty() ? release.label() : version)
                         .set("locked", is_locked ? release.label() : "")
                         .set("default", version == usual));
    }
    return entries;
}

/// Whether the job's project has a list of releases, and the selected release is not installed yet.
bool has_only_entries(Job& job) {
    if (!job.location.is_projects() || !job.project->has_version_list) return false;
    const auto listed = job.listed_releases();
    const auto own =
        std::ranges::find(listed, job.project->request.version, &toolkit::ListedRelease::version);
    return !own->is_locked || !sys::is_present(toolkit::locate(job).folder / state_folder);
}

std::string listed_note(Job& job) {
    return fmt::format("The project lists CUDA {}", join(job.project->versions, ", "));
}

int run_list(const Call& call) {
    CommandJob job(call, &Job::to_inspect);
    if (has_only_entries(job)) {
        call.report(
            Json::object().set("components", Json::array()).set("entries", entries_of(job)),
            fmt::format("{}; {} is not installed yet", listed_note(job), job.project->request.version));
        return 0;
    }
    const auto [folder, receipt, leases] = toolkit::open(job);
    auto json = Json::array();
    std::vector<std::vector<std::string>> rows{{"COMPONENT", "VERSION", "FROM", "FILES", "SIZE"}};
    std::uint64_t total = 0;
    for (const auto& [artifact, exclude, files] : receipt.components) {
        const auto& [product, release, manifest] = artifact.release;
        std::uint64_t bytes = 0;
        for (const auto& file : files) bytes += file.entry.size;
        total += bytes;
        rows.push_back({label_of(artifact), artifact.version, product + ' ' + release.label(),
                        std::to_string(files.size()), human_size(bytes)});
        json.push(archive_fields(artifact)
                      .set("product", product)
                      .set("release", release.label())
                      .set("manifest_sha256", manifest.hex())
                      .set("files", files.size())
                      .set("installed_size", bytes)
                      .set("exclude", exclude));
    }
    if (call.wants_json()) {
        call.console.print(Json::object()
                               .set("prefix", sys::text(folder))
                               .set("version", receipt.cuda.label())
                               .set("platform", receipt.platform.name)
                               .set("components", std::move(json))
                               .set("entries", entries_of(job)));
        return 0;
    }
    call.console.print(table(rows));
    call.console.summary(fmt::format("CUDA {} for {} in {}: {}", receipt.cuda.label(), receipt.platform.name,
                                     sys::text(folder), human_size(total)));
    if (job.project && job.project->versions.size() > 1)
        call.console.summary(listed_note(job) + "; --cuda selects one");
    return 0;
}

}  // namespace

Command list_command() {
    return {.name = "list",
            .summary = "List a toolkit's components, with their releases and sizes",
            .examples = {"list", "list -p ~/cuda-12 --json"},
            .options = {prefix_option(), cuda_option()},
            .run = run_list};
}

}  // namespace minictk::cli
