#include <fmt/core.h>

#include "cli/commands/commands.hpp"
#include "cli/options.hpp"
#include "ops/manage.hpp"
#include "text/text.hpp"

namespace minictk::cli {
namespace {

int run_remove(const Call& call) {
    const auto root = read_prefix(call);
    ops::Session session({.source_date_epoch = read_source_date_epoch(call)}, call.console.observer());
    const auto removed = ops::remove(session, root, home_folder(call.environment),
                                     call.arguments.list("COMPONENT"), call.arguments.has("--force"));
    if (call.wants_json()) {
        call.console.print(Json::object().set("prefix", sys::text(root)).set("removed", removed));
    } else {
        call.console.summary(fmt::format("Removed {} from {}", join(removed, ", "), sys::text(root)));
    }
    return 0;
}

}  // namespace

Command remove_command() {
    return {"remove",
            "Remove components from a toolkit",
            {"remove cupti cufile"},
            {{"COMPONENT", "", "The components to remove", Option::Count::at_least_one},
             prefix_option(),
             {"--force", "", "Even if another component needs one"}},
            run_remove};
}

}  // namespace minictk::cli
