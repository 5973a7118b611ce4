#include "cli/parser.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "choose/names.hpp"
#include "net/url.hpp"
#include "sys/folder.hpp"
#include "text/text.hpp"

namespace minictk::cli {
namespace {

void declare(CLI::App& app, const Option& option) {
    if (!option.is_positional() && option.value.empty()) {
        app.add_flag(option.names, option.help)->disable_flag_override();
        return;
    }
    auto* declared = app.add_option(option.names, option.help);
    declared->option_text(option.value + (option.repeats() ? "..." : " "));
    if (option.is_positional() && option.repeats()) {
        declared->expected(1, -1)->allow_extra_args();
    } else if (!option.is_positional()) {
        declared->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    }
}

void declare(CLI::App& app, const Command& command) {
    for (const auto& option : command.options + output_options()) declare(app, option);
    std::string footer = command.examples.empty() ? "" : "Examples:";
    for (const auto& example : command.examples) footer += "\n  minictk " + example;
    app.footer(footer);
    app.get_formatter()->column_width(34);
    app.require_subcommand(0, 1);
    app.positionals_at_end(command.name == "run");
    for (const auto& child : command.children)
        declare(*app.add_subcommand(child.name, child.summary)->group(child.section), child);
}

void collect(const CLI::App& app, const Options& options, Arguments& arguments) {
    for (const auto& option : options) {
        for (const auto& value : app.get_option(option.key())->results()) arguments.add(option.key(), value);
    }
}

void check(const Option& option, const Arguments& arguments, const std::string& hint) {
    const bool is_required =
        option.count == Option::Count::required || option.count == Option::Count::at_least_one;
    if (is_required && !arguments.has(option.key()))
        throw Error(ErrorKind::usage, option.key() + " is required", hint);
    const auto choices = option.choices();
    for (const auto& value : arguments.list(option.key())) {
        if (choices.empty() || std::count(choices.begin(), choices.end(), value) != 0) continue;
        throw Error(ErrorKind::usage,
                    fmt::format("{} must be one of {}, not '{}'", option.key(), join(choices, ", "), value),
                    hint);
    }
}

/// The spelling, among the command's own, that an unexpected word was probably meant to be.
std::string suggestion(const Command& command, const std::vector<std::string>& unexpected) {
    std::vector<std::string> known;
    for (const auto& child : command.children) known.push_back(child.name);
    for (const auto& option : command.options) known.push_back(option.key());
    const auto word = unexpected.empty() ? "" : unexpected[0].substr(0, unexpected[0].find('='));
    const auto nearest = word.empty() ? std::nullopt : choose::closest(word, known);
    return nearest ? fmt::format("did you mean '{}'? ", *nearest) : "";
}

}  // namespace

void refuse_stray_addresses(const Options& options, const Arguments& arguments) {
    for (const auto& option : options) {
        const auto& kind = option.value.empty() ? option.names : option.value;
        if (is_among(kind, {"SOURCE", "URL", "GLOB", "COMMAND"})) continue;
        for (const auto& value : arguments.list(option.key())) {
            // Jenkins, for one, has an '@' in its folders' names.
            const bool may_be_a_path =
                is_among(kind, {"FILE", "DIR", "PATH"}) &&
                (value.find_first_of(":?") == std::string::npos || sys::is_present(sys::native(value)));
            if (may_be_a_path || !net::may_be_an_address(value)) continue;
            throw Error(ErrorKind::usage,
                        fmt::format("{} takes no URL; the value is not shown, in case it holds a password",
                                    option.key()),
                        "name a source with --mirror or --base-url; download any other file first");
        }
    }
}

Parsed parse(const Command& root, const std::vector<std::string>& words) {
    CLI::App app(root.summary, root.name);
    app.allow_windows_style_options(false);
    app.set_version_flag("-V,--version", "minictk " MINICTK_VERSION, "Print the version and exit");
    declare(app, root);

    // CLI11 takes its words backwards, and would read the word after `--flag=` as that flag's value.
    const auto dashes = std::find(words.begin(), words.end(), "--");
    std::vector<std::string> reversed;
    for (auto word = std::make_reverse_iterator(dashes); word != words.rend(); ++word) {
        const bool has_empty_value = word->starts_with("--") && word->find('=') == word->size() - 1;
        if (has_empty_value) reversed.emplace_back();
        reversed.push_back(has_empty_value ? word->substr(0, word->size() - 1) : *word);
    }
    bool wants_help = false;
    std::string problem;
    try {
        app.parse(reversed);
    } catch (const CLI::CallForVersion& version) {
        return {nullptr, {}, std::string(version.what()) + '\n'};
    } catch (const CLI::CallForHelp&) {
        wants_help = true;
    } catch (const CLI::ParseError& error) {
        problem = error.what();
    }

    Parsed parsed{&root};
    const CLI::App* chosen = &app;
    std::string path = root.name;
    for (;;) {
        collect(*chosen, parsed.command->options + output_options(), parsed.arguments);
        if (chosen->get_subcommands().empty()) break;
        chosen = chosen->get_subcommands().front();
        const auto& children = parsed.command->children;
        parsed.command = &*std::find_if(children.begin(), children.end(),
                                        [&](const Command& c) { return c.name == chosen->get_name(); });
        path += ' ' + chosen->get_name();
    }
    const auto& command = *parsed.command;
    const auto hint = fmt::format("see `{} --help`", path);
    if (wants_help)
        return {nullptr,
                {},
                chosen->help(path.substr(0, path.size() - std::min(path.size(), command.name.size() + 1)))};
    // CLI11 quotes the words that it did not expect, and a misspelt --mirror makes a source one of them.
    if (net::may_be_an_address(problem))
        problem = "an argument was not expected; it is not shown, in case it holds a password";
    if (!problem.empty())
        throw Error(ErrorKind::usage, problem, suggestion(command, chosen->remaining()) + hint);
    if (!command.run) throw Error(ErrorKind::usage, "a command is required", hint);

    const auto positional = std::find_if(command.options.begin(), command.options.end(),
                                         [](const Option& o) { return o.is_positional(); });
    for (auto word = dashes + (dashes != words.end() ? 1 : 0); word != words.end(); ++word) {
        if (positional == command.options.end() ||
            (!positional->repeats() && parsed.arguments.has(positional->key()))) {
            throw Error(ErrorKind::usage, "too many arguments after --", hint);
        }
        parsed.arguments.add(positional->key(), *word);
    }
    refuse_stray_addresses(command.options, parsed.arguments);
    for (const auto& option : command.options) check(option, parsed.arguments, hint);
    return parsed;
}

}  // namespace minictk::cli
