#include "cli/commands/commands.hpp"

namespace minictk::cli {
namespace {

int run_remove(const Call& call) {
    auto given = read_given(call, Given::Purpose::inspect);
    given.active.clear();
    const auto intent = read_intent(call, given);
    Toolkit toolkit(intent.target, intent.settings, call.console.observer());
    const auto names = call.arguments.list("COMPONENT");
    const bool edits = intent.where == Origin::project && !call.arguments.has("--force");
    const auto removed = edits ? change_project(intent.project->file, {.remove = names}, intent.settings,
                                                call.console.observer())
                                     .removed
                               : toolkit.remove(names);
    if (!edits) warn_if_projects(call, intent);
    if (call.wants_json()) {
        call.console.print(Json::object().set("prefix", sys::text(toolkit.prefix())).set("removed", removed));
    } else {
        call.console.summary(fmt::format("Removed {} from {}", join(edits ? names : removed, ", "),
                                         sys::text(edits ? intent.project->file : toolkit.prefix())));
    }
    return 0;
}

}  // namespace

Command remove_command() {
    return {
        .name = "remove",
        .summary = "Remove components from the project, or from a toolkit",
        .examples = {"remove cupti cufile"},
        .options = Options{{"COMPONENT", "", "The components to remove", Option::Count::at_least_one},
                           prefix_option(),
                           {"--force", "",
                            "Even if another component needs one; a project's file is then left as it is"}} +
                   source_options() + trust_options() + cache_options(),
        .run = run_remove};
}

}  // namespace minictk::cli
