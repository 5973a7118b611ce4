#include <algorithm>

#include "base/sys/folder.hpp"
#include "cli/action/action.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output/github.hpp"

namespace minictk::cli {
// The two steps of action/action.yml, on either side of its cache restore.
namespace {

int run_action_plan(const Call& call) {
    call.console.annotate();
    call.console.set_verbosity(Console::Verbosity::errors_only);  // the next step says all else again
    const action::Inputs inputs(call);
    if (inputs.uses_githubs_cache()) sys::remove_tree(inputs.settings.cache_dir);
    const auto key =
        resolve(inputs.request, inputs.target, inputs.settings, call.console.observer()).cache_key;
    github::append(
        call.environment, "GITHUB_OUTPUT",
        github::lines({{"key-prefix", inputs.uses_githubs_cache() ? action::key_prefix(key, inputs) : ""},
                       {"restore", inputs.restores ? "true" : "false"},
                       {"cache-path", std::string(action::cache_folder)}}));
    return 0;
}

/// In replace mode a link at `cuda-path` goes and its target stays, but only if the install succeeds.
Outcome install_over_link(const action::Inputs& inputs, const Observer& observer) {
    const auto& prefix = inputs.target.prefix;
    if (inputs.target.mode == Mode::add || !sys::status(prefix).is_link())
        return install(inputs.request, inputs.target, inputs.settings, observer);
    const sys::Temporary aside(prefix.parent_path() / sys::unique_name());
    sys::move(prefix, aside.path());
    try {
        return install(inputs.request, inputs.target, inputs.settings, observer);
    } catch (...) {
        sys::try_move(aside.path(), prefix);
        throw;
    }
}

/// Empty if there is nothing to save.
std::string key_to_save(const Call& call, const action::Inputs& inputs, const Outcome& outcome, bool is_hit) {
    const auto newest = variable(call.environment, "NEWEST_CACHE_KEY");
    if (!inputs.saves || is_hit || (!inputs.restores && !newest.empty())) return {};
    try {
        return action::trim_to(outcome, inputs.settings)
                   ? action::next_key(action::key_prefix(outcome.cache_key, inputs), newest)
                   : "";
    } catch (const Error& error) {
        call.console.warn(fmt::format("not saving the cache: {}", error.what()));
        return {};
    }
}

std::string job_summary(const Outcome& outcome, bool is_hit) {
    // In an indented block, no text from a manifest is read as Markdown or HTML.
    std::vector<std::vector<std::string>> rows;
    for (const auto& component : outcome.components)
        rows.push_back({"  ", label_of(component), component.version, human_size(component.size)});
    return fmt::format("### CUDA {} for {}\n\nCache {}.\n\n    {}\n{}\n", outcome.version,
                       outcome.host_platform, is_hit ? "hit" : "miss", printable(sys::text(outcome.prefix)),
                       table(rows));
}

int run_action_install(const Call& call) {
    call.console.annotate();
    const action::Inputs inputs(call);
    const auto outcome = install_over_link(inputs, call.console.observer());
    if (!outcome.removed.empty()) {
        call.console.warn(fmt::format(
            "install-mode 'replace' removed {}, installed earlier in {}; use install-mode 'add' to keep them",
            join(outcome.removed, ", "), sys::text(outcome.prefix)));
    }

    std::vector<std::string> names;
    bool is_hit = !variable(call.environment, "RESTORED_CACHE_KEY").empty();
    for (const auto& component : outcome.components) {
        if (!is_among(component.name, names)) names.push_back(component.name);
        is_hit = is_hit && component.status != Component::Status::downloaded;
    }
    std::ranges::sort(names);
    if (inputs.target.mode == Mode::replace) {
        // Unlike `env`, a later call leaves an earlier one's toolkit on the paths: jobs use two side by side.
        auto environment = call.environment;
        environment.erase(Environment::record);
        github::export_toolkit(
            Toolkit({.prefix = outcome.prefix}, {.variables = environment}, call.console.observer())
                .environment(inputs.stubs),
            environment);
        github::append(call.environment, "GITHUB_ENV",
                       github::lines({{"CTK_CACHE_KEY", outcome.cache_key},
                                      {"CTK_CACHE_COMPONENTS", join(names, ",")}}));
    }
    github::append(call.environment, "GITHUB_OUTPUT",
                   github::lines({{"cuda-path", sys::text(outcome.prefix)},
                                  {"cuda-version", outcome.version},
                                  {"components", join(names, ",")},
                                  {"cache-key", outcome.cache_key},
                                  {"cache-hit", is_hit ? "true" : "false"},
                                  {"stubs-path", outcome.host_platform.starts_with("win")
                                                     ? ""
                                                     : sys::text(outcome.prefix / "lib64" / "stubs")},
                                  {"save-key", key_to_save(call, inputs, outcome, is_hit)}}));
    if (!variable(call.environment, "GITHUB_STEP_SUMMARY").empty())
        github::append(call.environment, "GITHUB_STEP_SUMMARY", job_summary(outcome, is_hit));
    call.console.summary(fmt::format("CUDA {} is in {}", outcome.version, sys::text(outcome.prefix)));
    return 0;
}

}  // namespace

Command action_command() {
    return {.name = "action",
            .summary = "The steps of the GitHub action",
            .children = {{.name = "plan",
                          .summary = "Check the inputs and work out the cache's key",
                          .run = run_action_plan},
                         {.name = "install",
                          .summary = "Install, export the environment and decide whether to save the cache",
                          .run = run_action_install}}};
}

}  // namespace minictk::cli
