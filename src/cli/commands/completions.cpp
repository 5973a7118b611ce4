#include "cli/commands/commands.hpp"

namespace minictk::cli {
namespace {

std::vector<std::string> shown_children(const Command& command) {
    std::vector<std::string> names;
    for (const auto& child : command.children) {
        if (!child.section.empty()) names.push_back(child.name);
    }
    return names;
}

/// Calls `visit` for every command that is not hidden, with the words that name the command.
void walk(const Command& command, const std::vector<std::string>& path,
          const std::function<void(const Command&, const std::vector<std::string>&)>& visit) {
    visit(command, path);
    for (const auto& child : command.children) {
        auto longer = path;
        longer.push_back(child.name);
        if (!child.section.empty()) walk(child, longer, visit);
    }
}

std::string bash_script() {
    std::string paths;
    std::string words;
    std::string choices;
    walk(root_command(), {}, [&](const Command& command, const std::vector<std::string>& path) {
        auto offered = shown_children(command);
        offered.emplace_back("--help");
        const auto key = '/' + join(path, "/");
        for (const auto& option : command.options + output_options()) {
            if (!option.is_positional()) offered.push_back(option.key());
            if (option.choices().empty()) continue;
            choices +=
                fmt::format("    '{} {}') words='{}' ;;\n", key, option.key(), join(option.choices(), " "));
        }
        paths += (paths.empty() ? "" : " | ") + key;
        words += fmt::format("    {}) words='{}' ;;\n", key, join(offered, " "));
    });
    return fmt::format(R"sh(_minictk() {{
  local at=/ word words
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case "${{at%/}}/$word" in {}) at="${{at%/}}/$word" ;; esac
  done
  case "$at" in
{}  esac
  case "$at ${{COMP_WORDS[COMP_CWORD-1]}}" in
{}  esac
  COMPREPLY=($(compgen -W "$words" -- "${{COMP_WORDS[COMP_CWORD]}}"))
}}
complete -o default -F _minictk minictk
)sh",
                       paths, words, choices);
}

std::string zsh_script() {
    std::string text = "#compdef minictk\n";
    walk(root_command(), {}, [&](const Command& command, const std::vector<std::string>& path) {
        const auto quoted = [](const std::string& help) {
            return replace_all(replace_all(replace_all(help, "'", "'\\''"), "[", "\\["), "]", "\\]");
        };
        const auto name = path.empty() ? "_minictk" : "_minictk_" + join(path, "_");
        text += fmt::format("{}() {{\n  local state line\n  _arguments", name);
        for (const auto& option : command.options + output_options()) {
            if (option.is_positional()) continue;
            const bool has_choices = !option.choices().empty();
            const auto value = option.value.empty() ? ""
                               : has_choices        ? ": :(" + join(option.choices(), " ") + ")"
                                                    : ": :_files";
            for (const auto& flag : split(option.names, ","))
                text += fmt::format(" \\\n    '*{}[{}]{}'", flag, quoted(option.help), value);
        }
        const auto children = shown_children(command);
        text += children.empty() ? " '*: :_files'\n}\n"
                                 : fmt::format(
                                       " '1: :({0})' '*:: :->rest'\n  [[ $state == rest ]] && (( "
                                       "$+functions[{1}_$line[1]] )) && {1}_$line[1]\n}}\n",
                                       join(children, " "), name);
    });
    return text +
           "if [[ $funcstack[1] == _minictk ]]; then _minictk \"$@\"; else compdef _minictk minictk; fi\n";
}

std::string fish_script() {
    std::string text;
    walk(root_command(), {}, [&](const Command& command, const std::vector<std::string>& path) {
        std::vector<std::string> conditions;
        for (const auto& word : path) conditions.push_back("__fish_seen_subcommand_from " + word);
        const auto start = fmt::format("complete -c minictk -n '{}'",
                                       path.empty() ? "__fish_use_subcommand" : join(conditions, "; and "));
        const auto described = [](const std::string& help) {
            return fmt::format(" -d '{}'\n", replace_all(help, "'", "\\'"));
        };
        for (const auto& child : command.children) {
            if (!child.section.empty())
                text += fmt::format("{} -f -a {}{}", start, child.name, described(child.summary));
        }
        for (const auto& option : command.options + output_options()) {
            if (option.is_positional()) continue;
            const bool has_choices = !option.choices().empty();
            const auto value = option.value.empty() ? ""
                               : has_choices        ? " -x -a '" + join(option.choices(), " ") + "'"
                                                    : " -r";
            text += fmt::format("{} -l {}{}{}", start, option.key().substr(2), value, described(option.help));
        }
    });
    return text;
}

}  // namespace

Command completions_command() {
    return {.name = "completions",
            .summary = "Print completions for a shell",
            .examples = {"completions bash > ~/.local/share/bash-completion/completions/minictk"},
            .options = {{"SHELL", "bash|zsh|fish", "The shell to print completions for",
                         Option::Count::required}},
            .run = [](const Call& call) {
                const auto shell = call.arguments.text("SHELL");
                call.console.print(shell == "bash"  ? bash_script()
                                   : shell == "zsh" ? zsh_script()
                                                    : fish_script());
                return 0;
            }};
}

}  // namespace minictk::cli
