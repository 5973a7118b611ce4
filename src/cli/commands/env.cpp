#include "cli/commands/commands.hpp"
#include "cli/output/github.hpp"

namespace minictk::cli {
namespace {

int run_env(const Call& call) {
    auto shell = call.arguments.text("--shell", sys::on_windows ? "powershell" : "sh");
    if (shell == "bash" || shell == "zsh") shell = "sh";
    if (shell == "pwsh") shell = "powershell";
    if (call.arguments.has("--unset")) {
        if (shell == "github" || shell == "modulefile" || call.wants_json())
            throw bad_usage("--unset prints code for a shell",
                            "leave out --json, and name a shell with --shell");
        call.console.print(unset_script(shell));
        return 0;
    }
    CommandJob job(call, &Job::to_run);
    auto toolkit = toolkit::use_toolkit(job);
    const auto activation = activate(call, job, toolkit);
    if (call.wants_json()) {
        auto json = Json::object();
        for (const auto& [name, value] : github::variables(activation, call.environment, true))
            json.set(name, value);
        call.console.print(json);
    } else if (shell == "modulefile") {
        call.console.print(modulefile(activation, "CUDA " + toolkit.receipt.cuda.label() + ", from minictk"));
    } else if (shell != "github") {
        call.console.print(shell_script(activation, shell));
    } else if (!variable(call.environment, "GITHUB_ENV").empty() &&
               !variable(call.environment, "GITHUB_PATH").empty()) {
        github::export_toolkit(activation, call.environment);
    } else {
        call.console.print(github::lines(github::variables(activation, call.environment, true)));
    }
    return 0;
}

}  // namespace

environment::Activation activate(const Call& call, Job& job, toolkit::OpenToolkit& toolkit,
                                 bool is_for_a_program) {
    return environment::activate(job, toolkit,
                                 {.stubs = call.arguments.has("--stubs"),
                                  .library_path = !call.arguments.has("--no-library-path"),
                                  .is_for_a_program = is_for_a_program});
}

Command env_command() {
    return {
        .name = "env",
        .summary = "Print the toolkit's environment, for a shell to evaluate",
        .examples = {"env > cuda.sh && . ./cuda.sh", "env --shell fish | source", "env --shell github",
                     "env --cuda 12.8", "env --shell modulefile > ~/modulefiles/cuda"},
        .options = Options{{"--shell", "sh|bash|zsh|fish|powershell|pwsh|github|modulefile",
                            "The syntax to print (default: sh, or powershell on Windows); in a GitHub "
                            "workflow, github exports the variables to later steps"},
                           {"--unset", "", "Print code that undoes the changes of the last `minictk env`"}} +
                   on_demand_options(),
        .run = run_env};
}

}  // namespace minictk::cli
