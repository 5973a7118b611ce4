#include "cli/commands/commands.hpp"
#include "cli/output/github.hpp"

namespace minictk::cli {
namespace {

int run_env(const Call& call) {
    auto shell = call.arguments.text("--shell", sys::on_windows ? "powershell" : "sh");
    if (shell == "bash" || shell == "zsh") shell = "sh";
    if (shell == "pwsh") shell = "powershell";
    if (call.arguments.has("--unset")) {
        if (shell == "github" || call.wants_json())
            throw bad_usage("--unset prints code for a shell", "leave out --json and --shell github");
        call.console.print(unset_script(shell));
        return 0;
    }
    const auto toolkit = environment_on_demand(call);
    if (call.wants_json()) {
        auto json = Json::object();
        for (const auto& [name, value] : github::variables(toolkit, call.environment, true))
            json.set(name, value);
        call.console.print(json);
    } else if (shell != "github") {
        call.console.print(shell_script(toolkit, shell));
    } else if (!variable(call.environment, "GITHUB_ENV").empty() &&
               !variable(call.environment, "GITHUB_PATH").empty()) {
        github::export_toolkit(toolkit, call.environment);
    } else {
        call.console.print(github::lines(github::variables(toolkit, call.environment, true)));
    }
    return 0;
}

}  // namespace

Command env_command() {
    return {.name = "env",
            .summary = "Print the toolkit's environment, for a shell to evaluate",
            .examples = {"env > cuda.sh && . ./cuda.sh", "env --shell fish | source", "env --shell github",
                         "env --cuda 12.8"},
            .options = Options{{"--shell", "sh|bash|zsh|fish|powershell|pwsh|github",
                                "The syntax; in a workflow, github exports to later steps"},
                               {"--unset", "", "Take the last toolkit out of the environment"}} +
                       on_demand_options(),
            .run = run_env};
}

}  // namespace minictk::cli
