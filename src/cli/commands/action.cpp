#include <algorithm>

#include "base/sys/folder.hpp"
#include "cli/action/action.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output/github.hpp"
#include "toolkit/python/runtimes.hpp"

namespace minictk::cli {
// The two steps of action/action.yml: `plan` runs before the cache is restored, and `install` after.
namespace {

int run_action_plan(const Call& call) {
    call.console.annotate();
    call.console.set_verbosity(Console::Verbosity::errors_only);  // `install` repeats the rest
    action::Inputs inputs(call);
    if (inputs.uses_githubs_cache()) sys::remove_tree(inputs.job->settings.cache_dir);
    const auto key = toolkit::cache_key(*inputs.job);
    github::append(
        call.environment, "GITHUB_OUTPUT",
        github::lines({{"key-prefix", inputs.uses_githubs_cache() ? action::key_prefix(key, inputs) : ""},
                       {"restore", inputs.restores ? "true" : "false"},
                       {"cache-path", std::string(action::cache_folder)}}));
    return 0;
}

/// Installs the toolkit. In replace mode, a link at `cuda-path` is replaced and the link's target is left
/// alone. If the install fails, the link is put back.
toolkit::Synced install_over_link(Job& job, const sys::Path& link) {
    if (link.empty()) return toolkit::sync(job);
    const sys::Temporary aside(link.parent_path() / sys::unique_name());
    sys::move(link, aside.path());
    try {
        return toolkit::sync(job);
    } catch (...) {
        sys::try_move(aside.path(), link);
        throw;
    }
}

/// Trims the cache's folder, and returns the key to save it under. Returns an empty string if there is
/// nothing to save.
std::string key_to_save(const Call& call, const action::Inputs& inputs, const std::string& cache_key,
                        const std::vector<Artifact>& artifacts, bool is_hit) {
    const auto newest = variable(call.environment, "NEWEST_CACHE_KEY");
    if (!inputs.saves || is_hit || (!inputs.restores && !newest.empty())) return {};
    try {
        return action::trim_to(artifacts, inputs.job->settings)
                   ? action::next_key(action::key_prefix(cache_key, inputs), newest)
                   : "";
    } catch (const Error& error) {
        call.console.warn(fmt::format("not saving the cache: {}", error.what()));
        return {};
    }
}

std::string job_summary(const toolkit::Synced& synced, bool is_hit) {
    // In an indented block, no text from a manifest is read as Markdown or HTML.
    std::vector<std::vector<std::string>> rows;
    for (const auto& artifact : synced.installed())
        rows.push_back({"  ", label_of(artifact), artifact.version, human_size(artifact.size)});
    return fmt::format("### {}\n\nCache {}.\n\n    {}\n{}\n", synced.selection.title(),
                       is_hit ? "hit" : "miss", printable(sys::text(synced.toolkit.folder)), table(rows));
}

int run_action_install(const Call& call) {
    call.console.annotate();
    action::Inputs inputs(call);
    auto& job = *inputs.job;
    auto synced = install_over_link(job, inputs.link);
    const auto& folder = synced.toolkit.folder;
    const auto& version = synced.selection.releases.front().version.label();
    const auto cache_key = toolkit::cache_key(job, synced.selection);
    if (!synced.removed.empty()) {
        call.console.warn(fmt::format(
            "install-mode 'replace' removed {}, installed earlier in {}; use install-mode 'add' to keep them",
            join(synced.removed, ", "), sys::text(folder)));
    }

    std::vector<std::string> names;
    bool is_hit = !variable(call.environment, "RESTORED_CACHE_KEY").empty();
    for (const auto& artifact : synced.installed()) {
        if (!is_among(artifact.name, names)) names.push_back(artifact.name);
        is_hit = is_hit && synced.statuses.at(artifact.label()) != Component::Status::downloaded;
    }
    std::ranges::sort(names);
    auto archives = synced.installed();
    std::ranges::copy(toolkit::locked_runtime_archives(job, synced.selection.platform),
                      std::back_inserter(archives));
    if (job.target.mode == Mode::replace) {
        // Unlike `env`, a later call of the action leaves an earlier call's toolkit on the search paths,
        // because some jobs use two toolkits side by side.
        auto variables = call.environment;
        std::erase_if(variables, [](const auto& one) {
            return glob_matches(environment::record::added + "*PATH", one.first);
        });
        github::export_toolkit(environment::activate(job, synced.toolkit, {.stubs = inputs.stubs}),
                               variables);
        github::append(
            call.environment, "GITHUB_ENV",
            github::lines({{"CTK_CACHE_KEY", cache_key}, {"CTK_CACHE_COMPONENTS", join(names, ",")}}));
    }
    github::append(
        call.environment, "GITHUB_OUTPUT",
        github::lines({{"cuda-path", sys::text(folder)},
                       {"cuda-version", version},
                       {"components", join(names, ",")},
                       {"cache-key", cache_key},
                       {"cache-hit", is_hit ? "true" : "false"},
                       {"stubs-path",
                        synced.selection.platform.is_windows() ? "" : sys::text(folder / "lib64" / "stubs")},
                       {"save-key", key_to_save(call, inputs, cache_key, archives, is_hit)}}));
    if (!variable(call.environment, "GITHUB_STEP_SUMMARY").empty())
        github::append(call.environment, "GITHUB_STEP_SUMMARY", job_summary(synced, is_hit));
    call.console.summary(fmt::format("CUDA {} is in {}", version, sys::text(folder)));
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
