#include "cli/commands/commands.hpp"

namespace minictk::cli {
namespace {

int run_remove(const Call& call) {
    CommandJob job(call, &Job::to_edit);
    const auto names = call.arguments.list("COMPONENT");
    const bool edits = job.location.is_projects() && !job.target.force;
    const auto synced =
        edits ? toolkit::edit_project(job, {.remove = names}) : toolkit::remove_components(job, names);
    const auto& removed = synced.removed;
    if (!edits) warn_if_projects(job);
    call.report(Json::object().set("prefix", sys::text(synced.toolkit.folder)).set("removed", removed),
                fmt::format("Removed {} from {}", join(edits ? names : removed, ", "),
                            sys::text(edits ? job.project->file : synced.toolkit.folder)));
    return 0;
}

}  // namespace

Command remove_command() {
    return {.name = "remove",
            .summary = "Remove components from the project, or from a toolkit",
            .examples = {"remove cupti cufile"},
            .options = Options{{"COMPONENT", "", "The components to remove", Option::Count::at_least_one},
                               prefix_option(),
                               cuda_option(),
                               {"--force", "",
                                "Remove a component even if another component needs it or a command is using "
                                "the toolkit; in a project, minictk.toml is then not changed"}} +
                       fetch_options(),
            .run = run_remove};
}

}  // namespace minictk::cli
