#include "cli/commands/commands.hpp"

namespace minictk::cli {
namespace {

int run_remove(const Call& call) {
    auto given = read_given(call, Given::Purpose::inspect);
    given.active.clear();
    const auto intent = read_intent(call, given);
    Toolkit toolkit(intent.target, intent.settings, call.console.observer());
    const auto removed = toolkit.remove(call.arguments.list("COMPONENT"));
    warn_if_projects(call, intent);
    if (call.wants_json()) {
        call.console.print(Json::object().set("prefix", sys::text(toolkit.prefix())).set("removed", removed));
    } else {
        call.console.summary(
            fmt::format("Removed {} from {}", join(removed, ", "), sys::text(toolkit.prefix())));
    }
    return 0;
}

}  // namespace

Command remove_command() {
    return {.name = "remove",
            .summary = "Remove components from a toolkit",
            .examples = {"remove cupti cufile"},
            .options = {{"COMPONENT", "", "The components to remove", Option::Count::at_least_one},
                        prefix_option(),
                        {"--force", "", "Even if another component needs one"}},
            .run = run_remove};
}

}  // namespace minictk::cli
