#include "cli/invocation/command.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/sys/folder.hpp"
#include "base/version.hpp"

namespace minictk::cli {
namespace {

void declare(CLI::App& app, const Option& option, Arguments& arguments) {
    const bool is_switch = !option.is_positional() && option.value.empty();
    auto* declared = is_switch ? app.add_flag(option.names, option.help)->disable_flag_override()
                               : app.add_option(option.names, option.help)
                                     ->option_text(option.value + (option.repeats() ? "..." : " "));
    if (option.is_positional() && option.repeats()) declared->expected(1, -1)->allow_extra_args();
    if (!option.is_positional()) declared->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    if (!option.choices().empty()) declared->check(CLI::IsMember(option.choices()));
    declared->required(option.count == Option::Count::required ||
                       option.count == Option::Count::at_least_one);
    declared->each([&arguments, key = option.key()](const std::string& value) { arguments.add(key, value); });
}

/// Declares the command's options and its children's names, and calls `on_entry`. A child's own options are
/// declared only if the command line names that child, since declaring all commands would slow every start.
void declare(CLI::App& app, const Command& command, Arguments& arguments,
             const std::function<void(const Command&, CLI::App&)>& on_entry) {
    for (const auto& option : command.options + output_options()) declare(app, option, arguments);
    std::string footer = command.examples.empty() ? "" : "Examples:";
    for (const auto& example : command.examples) footer += "\n  minictk " + example;
    app.footer(footer)->require_subcommand(0, 1)->positionals_at_end(command.name == "run");
    app.get_formatter()->column_width(34);
    for (const auto& child : command.children) {
        auto* below = app.add_subcommand(child.name, child.summary)->group(child.section);
        below->preparse_callback(
            [&, below](std::size_t /*words*/) { declare(*below, child, arguments, on_entry); });
    }
    on_entry(command, app);
}

/// Returns "did you mean …?" with the subcommand or option that is closest to the first unexpected word, or
/// an empty string if nothing is close.
std::string suggestion(const Command& command, const std::vector<std::string>& unexpected) {
    std::vector<std::string> known;
    for (const auto& child : command.children) known.push_back(child.name);
    for (const auto& option : command.options) known.push_back(option.key());
    const auto word = unexpected.empty() ? "" : unexpected[0].substr(0, unexpected[0].find('='));
    if (word == "uninstall" && is_among("remove", known)) return "did you mean 'remove'? ";
    if (command.name == "init" && Version::parse(word))
        return "did you mean to put a comma between the versions? ";
    const auto nearest = word.empty() ? std::nullopt : closest(word, known);
    return nearest ? fmt::format("did you mean '{}'? ", *nearest) : "";
}

}  // namespace

void refuse_stray_addresses(const Options& options, const Arguments& arguments) {
    for (const auto& option : options) {
        const auto& kind = option.value.empty() ? option.names : option.value;
        if (is_among(kind, {"SOURCE", "URL", "GLOB", "COMMAND"})) continue;
        for (const auto& value : arguments.list(option.key())) {
            // A path can look like an address: Jenkins, for example, has an '@' in its folders' names.
            const bool may_be_a_path =
                is_among(kind, {"FILE", "DIR", "PATH"}) &&
                (value.find_first_of(":?") == std::string::npos || sys::is_present(sys::native(value)));
            if (may_be_a_path || !may_be_an_address(value)) continue;
            throw bad_usage(
                "a URL was given to an option that takes no URL; it is not shown, in case it holds a "
                "password",
                hint::because("download any file first", hint::change("take it out of {}", option.key()) |
                                                             hint::set("name a source with {}", "--mirror")));
        }
    }
}

Parsed parse(const Command& root, const std::vector<std::string>& words) {
    // CLI11 takes its words in reverse order. It would read the word after `--flag=` as that flag's value, so
    // it is given an empty value. The words after `--` bypass CLI11, since it would split a word such as
    // `[a,b]`.
    const auto dashes = std::ranges::find(words, "--");
    std::vector<std::string> verbatim(dashes + (dashes != words.end() ? 1 : 0), words.end());
    const auto name =
        std::find_if(words.begin(), dashes, [](const auto& word) { return !word.starts_with('-'); });
    std::vector<std::string> reversed;
    for (auto word = std::make_reverse_iterator(dashes); word != words.rend(); ++word) {
        // `add` takes a library as a linker names it, such as -lcurand.
        if (name != dashes && *name == "add" && word->starts_with("-l") && word->size() > 2) {
            verbatim.insert(verbatim.begin(), *word);
            continue;
        }
        const bool has_empty_value = word->starts_with("--") && word->find('=') == word->size() - 1;
        if (has_empty_value) reversed.emplace_back();
        reversed.push_back(has_empty_value ? word->substr(0, word->size() - 1) : *word);
    }

    CLI::App app(root.summary, root.name);
    app.allow_windows_style_options(false);
    app.set_version_flag("-V,--version", "minictk " MINICTK_VERSION, "Print the version and exit");
    Parsed parsed;
    const CLI::App* chosen = &app;
    const Option* positional = nullptr;
    std::string path;
    const std::function<void(const Command&, CLI::App&)> on_entry = [&](const Command& command,
                                                                        CLI::App& entered) {
        parsed.command = &command;
        parsed.arguments.declare(command.options + output_options());
        chosen = &entered;
        path += command.name + ' ';
        for (const auto& option : command.options) positional = option.is_positional() ? &option : positional;
        if (positional != nullptr && !verbatim.empty())
            entered.get_option(positional->key())->required(false);
    };
    declare(app, root, parsed.arguments, on_entry);
    const auto refuse = [&](const std::string& problem) {
        return bad_usage(
            problem, fmt::format("{}see `{}--help`", suggestion(*parsed.command, chosen->remaining()), path));
    };
    try {
        app.parse(reversed);
    } catch (const CLI::CallForVersion& version) {
        return {.text = std::string(version.what()) + '\n'};
    } catch (const CLI::CallForHelp&) {
        return {.text = chosen->help(std::string(trim(path.substr(0, path.rfind(chosen->get_name())))))};
    } catch (const CLI::ParseError& error) {
        // CLI11 quotes the words that it did not expect. After a misspelt --mirror, they include the URL.
        throw refuse(may_be_an_address(error.what())
                         ? "an argument was not expected; it is not shown, in case it holds a password"
                         : error.what());
    }
    if (!parsed.command->run) throw refuse("a command is required");
    for (const auto& word : verbatim) {
        if (positional == nullptr || (!positional->repeats() && parsed.arguments.has(positional->key())))
            throw refuse("too many arguments after --");
        parsed.arguments.add(positional->key(), word);
    }
    refuse_stray_addresses(parsed.command->options, parsed.arguments);
    return parsed;
}

}  // namespace minictk::cli
