#include "cli/commands/commands.hpp"
#include "cli/parser.hpp"

namespace minictk::cli {
namespace {

std::vector<Command> all_commands() {
    std::vector<Command> commands;
    const auto add = [&](const std::string& section, std::vector<Command> group) {
        for (auto& command : group) {
            command.section = section;
            commands.push_back(std::move(command));
        }
    };
    add("Getting a toolkit",
        {install_command(), versions_command(), components_command(), lock_command(), mirror_command()});
    add("Using a toolkit", {env_command(), run_command(), list_command(), verify_command(), remove_command(),
                            owner_command(), doctor_command(), sbom_command()});
    add("Upkeep", {cache_command(), cache_key_command(), pins_command(), completions_command()});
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
        return parsed.command->run(
            {.arguments = parsed.arguments, .environment = environment, .console = console});
    } catch (const Error& error) {
        console.error(error.what(), error.hint());
        return error.cause() == ErrorCause::cancelled ? sys::interrupted_exit_code()
                                                      : static_cast<int>(error.kind());
    } catch (const std::exception& error) {
        console.error(error.what(), {});
    }
    return static_cast<int>(ErrorKind::failure);
}

}  // namespace minictk::cli
