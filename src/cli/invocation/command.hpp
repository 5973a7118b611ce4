#pragma once

#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/text/text.hpp"
#include "cli/output/console.hpp"

// Commands are described as data. The parser, the help, the man page and the completions are made from it.
namespace minictk::cli {

struct Option {
    enum class Count { optional, required, repeated, at_least_one };

    Option(std::string spellings, std::string value_name, std::string help_text,
           Count how_often = Count::optional)
        : names(std::move(spellings)),
          value(std::move(value_name)),
          help(std::move(help_text)),
          count(how_often) {}

    std::string names;  ///< "-c,--components", "--force", or "VERSION" for a positional
    std::string value;  ///< "LIST", or the choices as "replace|add"; empty for a switch or a positional
    std::string help;
    Count count;

    /// Returns the last of `names`, which is the option's key in `Arguments`.
    [[nodiscard]] std::string key() const { return names.substr(names.rfind(',') + 1); }
    /// Returns the values that the option allows, or an empty list if it takes any value.
    [[nodiscard]] std::vector<std::string> choices() const {
        return value.find('|') != std::string::npos ? split(value, "|") : std::vector<std::string>();
    }
    [[nodiscard]] bool is_positional() const { return !names.starts_with('-'); }
    [[nodiscard]] bool repeats() const { return count == Count::repeated || count == Count::at_least_one; }
};

using Options = std::vector<Option>;

inline Options operator+(Options first, const Options& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

/// The values that were given for each option. Asking for an option that the command does not have is a bug,
/// and throws `std::logic_error`, so that any test of the command fails.
class Arguments {
public:
    void declare(const Options& options) {
        for (const auto& option : options) values_[option.key()];
    }
    void add(const std::string& key, std::string value) { values_.at(key).push_back(std::move(value)); }

    [[nodiscard]] bool accepts(const std::string& key) const { return values_.contains(key); }
    [[nodiscard]] bool has(const std::string& key) const { return !list(key).empty(); }
    /// Returns the option's last value, or `fallback` if the option was not given.
    [[nodiscard]] std::string text(const std::string& key, const std::string& fallback = {}) const {
        return has(key) ? list(key).back() : fallback;
    }
    [[nodiscard]] std::vector<std::string> list(const std::string& key) const {
        if (!accepts(key)) throw std::logic_error("this command has no option " + key);
        return values_.at(key);
    }

private:
    std::map<std::string, std::vector<std::string>> values_;
};

/// One run of a command.
struct Call {
    const Arguments& arguments;
    const Variables& environment;
    Console& console;

    [[nodiscard]] bool wants_json() const { return arguments.has("--json"); }
    /// Prints `json` if `--json` was given. Otherwise prints `summary`, unless `--quiet` was given.
    void report(const Json& json, std::string_view summary) const {
        wants_json() ? console.print(json) : console.summary(summary);
    }
};

struct Command {
    std::string name;
    std::string summary;
    std::vector<std::string> examples;  ///< without the leading "minictk "
    Options options;
    std::function<int(const Call&)> run;  ///< returns the exit code; empty for a group of commands
    std::vector<Command> children;
    std::string section = "Commands";  ///< its heading in the help; empty hides it
};

/// Returns the top-level command `minictk`, whose children are all the other commands.
const Command& root_command();
/// The options that every command takes.
Options output_options();

/// Runs the program, and returns its exit code.
int run(const std::vector<std::string>& words, const Variables& environment, Console& console);

struct Parsed {
    const Command* command = nullptr;  ///< null if the words only ask for `text`
    Arguments arguments;
    std::string text;  ///< the help or the version
};

/// Throws if a value that looks like a URL was given to an option that takes no URL. Later errors quote their
/// input, and would print the URL's password.
void refuse_stray_addresses(const Options& options, const Arguments& arguments);

/// Parses the command line. Throws a usage error if the words are not valid.
Parsed parse(const Command& root, const std::vector<std::string>& words);

}  // namespace minictk::cli
