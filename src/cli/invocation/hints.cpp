#include <algorithm>

#include "cli/invocation/options.hpp"
#include "cli/output/text.hpp"

namespace minictk::cli {
namespace {

using Kind = Remedy::Kind;
using Place = toolkit::Location::Kind;
using Words = std::optional<std::string>;

/// Maps each flag that a project sets in minictk.toml instead to its key in that file.
const std::map<std::string, std::string> project_keys{{"--components", "components"},
                                                      {"--exclude", "exclude"},
                                                      {"--files", "files"},
                                                      {"--target-platform", "target-platforms"},
                                                      {"--with", "with"}};

/// Turns a hint's remedies into text for the command that is running. Returns nothing for a remedy that
/// cannot be followed with that command.
struct CommandWording {
    Words operator()(const Remedy& remedy) const {
        if (remedy.kind == Kind::run) return command(remedy.subject);
        if (remedy.kind == Kind::add_component) return add(remedy.subject);
        const auto& option = remedy.subject;
        if (remedy.kind == Kind::change && given.accepts(option) && given.has(option)) return option;
        if (remedy.kind == Kind::change) return option == "--offline" ? "MINICTK_OFFLINE" : Words();

        // `run`, `env` and `attach`, and in a project `add` and `remove`, update the toolkit that they find.
        // They do not choose its folder.
        const bool is_on_demand =
            makes_toolkit_on_demand(given) ||
            (location.is_projects() && (given.accepts("NAME") || given.accepts("COMPONENT")));
        const bool is_prefix = option == "--prefix";
        const bool is_shared = location.kind == Place::shared;
        if (is_shared && (option == "--no-cache" || (is_prefix && is_on_demand))) return {};
        if (option == "--with" && given.accepts("NAME")) return Hint::as_flags(remedy);
        if (follows_project() && (project_keys.contains(option) || (is_prefix && is_on_demand))) {
            return fmt::format("{}{} in {}", is_prefix ? "prefix" : project_keys.at(option),
                               remedy.value.empty() ? "" : " = \"" + remedy.value + '"', project_file());
        }
        if (follows_project() && option == "--pins")
            return "--pins, or with the key pins in " + project_file();
        if (option == "--force" && is_on_demand && follows_project()) return command("install --force");
        // A cached toolkit cannot be moved out of the cache. For any other toolkit, the flags of `run` cannot
        // choose the components.
        if (location.kind == Place::cached ? is_prefix || option == "--no-cache"
                                           : is_on_demand && project_keys.contains(option))
            return {};
        return given.accepts(option) ? Hint::as_flags(remedy) : Words();
    }

    [[nodiscard]] bool follows_project() const {
        return basis == Job::Basis::project || (location.is_projects() && basis == Job::Basis::nothing);
    }
    [[nodiscard]] std::string project_file() const {
        return sys::text(location.project / project::file_name);
    }

    [[nodiscard]] Words add(const std::string& names) const {
        if (location.kind == Place::cached && !follows_project())
            return fmt::format("add {} to --components", names);
        if (follows_project() && !location.is_projects())
            return fmt::format("add {} to components in {}", names, project_file());
        return "run " + command("add " + names).value();
    }

    /// Returns the command line to suggest, with the flags that make it use the same toolkit and the same
    /// source as this run.
    [[nodiscard]] Words command(std::string words) const {
        const auto name = words.substr(0, words.find(' '));
        if (name == "install" && words.find("--mode") != std::string::npos &&
            (follows_project() || location.kind == Place::cached))
            return {};  // the next run would undo it
        if (name == "install" && follows_project()) words = replace_all(words, " VERSION", "");
        const auto& all = root_command().children;
        Arguments other;
        other.declare(std::ranges::find(all, name, &Command::name)->options);
        const auto quoted = [](const std::string& text) {
            return quote(text, sys::on_windows ? "powershell" : "sh");
        };
        if (other.accepts("--prefix") && location.kind == Place::named && !location.is_default &&
            !location.folder.empty())
            words += " -p " + quoted(sys::text(location.folder));
        if (follows_project() && other.accepts("--cuda") && given.accepts("--cuda") && given.has("--cuda"))
            words += " --cuda " + quoted(given.text("--cuda"));
        for (const auto& option : fetch_options()) {
            if (!given.accepts(option.key()) || !other.accepts(option.key())) continue;
            for (const auto& value : given.list(option.key())) {
                const bool may_be_secret =
                    may_be_an_address(value) && value.find_first_of("@?") != std::string::npos;
                words += ' ' + option.key() +
                         (option.value.empty() ? "" : ' ' + (may_be_secret ? option.value : quoted(value)));
            }
        }
        return "`minictk " + words + '`';
    }

    Arguments given;
    Job::Basis basis = Job::Basis::nothing;
    toolkit::Location location = {};
};

}  // namespace

Hint::Wording plain_wording(const Arguments& given) {
    return CommandWording{given};
}

CommandJob::CommandJob(const Call& call, Job& (Job::*decide)(), toolkit::Inputs inputs)
    : Job(std::move(inputs)) {
    (this->*decide)();
    call.console.wording = CommandWording{call.arguments, basis, location};
}

}  // namespace minictk::cli
