#include "cli/commands/commands.hpp"

namespace minictk::cli {
namespace {

std::string roff(const std::string& text) {
    return "\\&" + replace_all(replace_all(replace_all(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq");
}

std::string describe(const Options& options) {
    std::string text;
    for (const auto& option : options) {
        text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(replace_all(option.names, ",", ", ")),
                            roff(option.value), roff(option.help));
    }
    return text;
}

std::string describe(const Command& command, const std::string& path) {
    std::string text;
    if (command.run) {
        text = fmt::format(".SS {}\n{}.\n{}.PP\n.EX\n", roff(path), roff(command.summary),
                           describe(command.options));
        for (const auto& example : command.examples) text += roff("minictk " + example) + '\n';
        text += ".EE\n";
    }
    for (const auto& child : command.children) {
        if (!child.section.empty()) text += describe(child, path + ' ' + child.name);
    }
    return text;
}

int run_man(const Call& call) {
    const auto& root = root_command();
    call.console.print(fmt::format(R"(.TH MINICTK 1 "" "minictk {}"
.SH NAME
minictk \- {}
.SH SYNOPSIS
\fBminictk\fR \fICOMMAND\fR [\fIOPTION\fR]...
.SH OPTIONS
Every command takes these options, but run, completions and the subcommands that replace fetch_ctk_redistrib.py ignore --json. A name in brackets below is the environment variable that gives the default.
{}.SH COMMANDS
{}.SH EXIT STATUS
0 done, 1 other failure, 2 wrong usage, 3 a check failed, 4 something could not be fetched.
)",
                                   MINICTK_VERSION, roff(root.summary), describe(output_options()),
                                   describe(root, root.name)));
    return 0;
}

}  // namespace

Command man_command() {
    return {.name = "man", .summary = "Print the manual page", .run = run_man};
}

}  // namespace minictk::cli
