#include <algorithm>

#include "cli/commands/commands.hpp"
#include "cli/invocation/command.hpp"

namespace minictk::cli {
namespace {

Command help_command() {
    const auto show = [](const Call& call) {
        auto words = call.arguments.list("COMMAND");
        const Command* command = &root_command();
        for (const auto& word : words) {
            const auto& children = command->children;
            const auto child =
                std::ranges::find_if(children, [&](const Command& one) { return one.name == word; });
            if (child == children.end())
                throw bad_usage("there is no such command", "`minictk help` lists the commands");
            command = &*child;
        }
        words.emplace_back("--help");
        call.console.print(parse(root_command(), words).text);
        return 0;
    };
    return {.name = "help",
            .summary = "Show a command's options and examples",
            .examples = {"help install"},
            .options = {{"COMMAND", "", "The command to show help for", Option::Count::repeated}},
            .run = show};
}

/// Returns true if the command line asks for JSON. It searches the words directly, since they may not parse.
bool asks_for_json(std::vector<std::string> words) {
    words.erase(std::ranges::find(words, "--"), words.end());
    const auto name = std::ranges::find_if(words, [](const auto& word) { return !word.starts_with('-'); });
    std::vector<std::string> ignoring{"run", "completions"};
    for (const auto& command : script_commands()) ignoring.push_back(command.name);
    return is_among("--json", words) && (name == words.end() || !is_among(*name, ignoring));
}

/// Returns the line that a failed `env` prints, so that a shell which evaluates its output fails too. Returns
/// an empty string for other commands.
std::string failing_line(std::vector<std::string> words) {
    words = split(join(words, "\n"), "\n=");
    const auto name = std::ranges::find_if(words, [](const auto& word) { return !word.starts_with('-'); });
    const auto flag = std::ranges::find(words, "--shell");
    const auto shell = words.end() - flag > 1 ? flag[1] : sys::on_windows ? "powershell" : "sh";
    if (name == words.end() || *name != "env" || shell == "github") return {};
    return is_among(shell, {"powershell", "pwsh"}) ? "throw 'minictk env failed'\n"
                                                   : "false # minictk env failed\n";
}

int fail(const Error& error, const std::vector<std::string>& words, Console& console) {
    const auto hint = error.remedies().text(console.wording);
    console.error(error.what(), hint);
    const int code = error.cause() == ErrorCause::cancelled ? sys::interrupted_exit_code()
                                                            : static_cast<int>(error.kind());
    if (!console.has_printed() && asks_for_json(words)) {
        auto fields = Json::object().set("message", error.what()).set("hint", hint).set("exit_code", code);
        sys::write(sys::Stream::out, Json::object().set("error", std::move(fields)).dump());
    } else if (!console.has_printed()) {
        sys::write(sys::Stream::out, failing_line(words));
    }
    return code;
}

std::vector<Command> all_commands() {
    std::vector<Command> commands;
    const auto add = [&](const std::string& section, std::vector<Command> group) {
        for (auto& command : group) {
            command.section = section;
            commands.push_back(std::move(command));
        }
    };
    add("Getting a toolkit", {install_command(), init_command(), add_command(), versions_command(),
                              components_command(), lock_command(), mirror_command()});
    add("Using a toolkit",
        {env_command(), run_command(), attach_command(), detach_command(), list_command(), verify_command(),
         remove_command(), owner_command(), doctor_command(), sbom_command()});
    add("Upkeep",
        {cache_command(), cache_key_command(), pins_command(), completions_command(), help_command()});
    add("In place of fetch_ctk_redistrib.py", script_commands());
    add("", {action_command(), man_command()});
    return commands;
}

}  // namespace

const Command& root_command() {
    static const Command root{
        .name = "minictk",
        .summary = "Install a verified CUDA Toolkit, or part of one, from NVIDIA's redistrib archives",
        .examples = {"install 13.0.2", "install 12.x -c nvcc,cublas -p ~/cuda-12", "run -- nvcc --version",
                     "install --help"},
        .children = all_commands()};
    return root;
}

Options output_options() {
    return {{"--json", "", "Print the result as one JSON document"},
            {"-q,--quiet", "", "Print only results, warnings and errors"},
            {"-v,--verbose", "", "Also print each request and each step"}};
}

int run(const std::vector<std::string>& words, const Variables& environment, Console& console) {
    try {
        const auto parsed = parse(root_command(), words.empty() ? std::vector<std::string>{"--help"} : words);
        if (parsed.command == nullptr && words.empty()) {
            sys::write(sys::Stream::err, parsed.text);
            return static_cast<int>(ErrorKind::usage);
        }
        if (parsed.command == nullptr) {
            console.print(parsed.text);
            return 0;
        }
        if (parsed.arguments.has("--quiet")) console.set_verbosity(Console::Verbosity::quiet);
        if (parsed.arguments.has("--verbose")) console.set_verbosity(Console::Verbosity::verbose);
        const Call call{.arguments = parsed.arguments, .environment = environment, .console = console};
        console.wording = plain_wording(parsed.arguments);
        return parsed.command->run(call);
    } catch (const Error& error) {
        return fail(error, words, console);
    } catch (const std::bad_alloc&) {
        return fail(out_of_memory(), words, console);
    } catch (const std::exception& error) {
        return fail(failed(error.what()), words, console);
    }
}

}  // namespace minictk::cli
