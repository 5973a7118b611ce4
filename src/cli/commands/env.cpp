#include "cli/commands/commands.hpp"
#include "cli/github.hpp"
#include "cli/options.hpp"
#include "cli/shell.hpp"

namespace minictk::cli {
namespace {

int run_env(const Call& call) {
    const auto toolkit = open_toolkit(call).environment(call.arguments.has("--stubs"));
    const auto shell = call.arguments.text("--shell", sys::on_windows ? "powershell" : "sh");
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
            .examples = {"env > cuda.sh && . ./cuda.sh", "env --shell fish | source", "env --shell github"},
            .options = {prefix_option(),
                        stubs_option(),
                        {"--shell", "sh|fish|powershell|github",
                         "The syntax; in a workflow, github exports to later steps"}},
            .run = run_env};
}

}  // namespace minictk::cli
