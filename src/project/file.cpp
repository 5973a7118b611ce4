#include "project/file.hpp"

#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include <array>
#include <set>

#include "base/errors.hpp"
#include "base/json/json.hpp"
#include "base/sys/path.hpp"
#include "base/text/text.hpp"

namespace minictk::project {
namespace {

/// Returns the keys that take a list, with their members, in the order in which they are written. `P` is
/// `Project` or `const Project`.
template <class P>
auto lists_of(P& project) {
    return std::array{std::pair("components", &project.request.components),
                      std::pair("with", &project.request.with),
                      std::pair("platforms", &project.platforms),
                      std::pair("target-platforms", &project.request.target_platforms),
                      std::pair("gpus", &project.gpus),
                      std::pair("exclude", &project.exclude),
                      std::pair("mirrors", &project.mirrors)};
}

/// Patterns of the variables that minictk itself reads or sets, in upper case.
const std::vector<std::string> own_variables{
    "MINICTK_*",    "CUDA_HOME",       "CUDA_PATH", "CUDATOOLKIT_ROOT",  "PATH", "LD_LIBRARY_PATH",
    "LIBRARY_PATH", "PKG_CONFIG_PATH", "CPATH",     "CMAKE_LIBRARY_PATH"};

/// Patterns of the variables whose values bash, zsh or fish would run, evaluate as arithmetic, or refuse.
constexpr std::string_view shell_variables =
    "_ BASH_* BASHOPTS BASHPID BAUD COLUMNS DIRSTACKSIZE EGID ENV EPOCH*TIME EPOCHSECONDS ERRNO EUID "
    "FUNCNEST GID HISTCMD HISTSIZE IFS KEYTIMEOUT LINENO LINES LISTMAX LOGCHECK MAILCHECK MAILPATH NULLCMD "
    "OPTIND PERIOD PPID PROMPT PROMPT[2-4] PROMPT_* PS[0-4] PWD RANDOM READNULLCMD REPORTMEMORY REPORTTIME "
    "RPROMPT* RPS[12] SAVEHIST SECONDS SHELLOPTS SHLVL SPROMPT SRANDOM TMOUT TRY_BLOCK_* TTYIDLE UID ZLE_* "
    "ZSH_* argv cdpath fish_* fpath history hostname mailpath manpath module_path pipestatus prompt psvar "
    "status umask version";

class ProjectReader {
public:
    explicit ProjectReader(const sys::Path& file) : project_{.file = file} {}

    Project read(const std::string& text) {
        const auto line_at = [&](std::size_t at) { return 1 + std::ranges::count(text.substr(0, at), '\n'); };
        for (std::size_t at = 0, dots = 0; (at = text.find('.', at + 1)) != std::string::npos;) {
            if (++dots > limits::project_dots)
                throw refuse(line_at(at),
                             fmt::format("the file has more than the limit of {} dots", limits::project_dots),
                             "check that this is the file you meant");
        }
        toml::table table;
        try {
            table = toml::parse(text);
        } catch (const toml::parse_error& error) {
            throw refuse(error.source().begin.line, std::string(error.description().substr(0, 300)),
                         syntax_hint);
        }
        for (const auto& [key, value] : table)
            read_key(std::string(key.str()), key.source().begin.line, value);
        if (project_.request.version.empty() && project_.python.empty())
            throw refuse(std::max(1U, project_.lines["cuda"]), "it names no version of CUDA",
                         R"(add a line such as cuda = "12.8")");
        if (project_.shared && project_.lines.contains("prefix"))
            throw refuse(project_.lines["prefix"],
                         "a shared project has no prefix, since its toolkit is in the cache",
                         "remove either `shared` or `prefix`");
        return project_;
    }

private:
    static constexpr const char* syntax_hint =
        R"(give each key once, with text in quotes, as in cuda = "12.8" or components = ["nvcc", "cublas"])";

    [[nodiscard]] Error refuse(std::int64_t line, const std::string& problem, const Hint& hint) const {
        return {ErrorKind::usage, fmt::format("{}, line {}: {}", sys::text(project_.file), line, problem),
                hint};
    }

    std::string text_of(const std::string& key, const toml::node& value) {
        const auto line = value.source().begin.line;
        if (!value.is_string()) {
            throw refuse(
                line, key + " must be text",
                key == "cuda" && value.is_floating_point()
                    ? R"(put it in quotes, as in cuda = "12.10": TOML reads an unquoted 12.10 as 12.1)"
                    : syntax_hint);
        }
        std::string text(trim(value.as_string()->get()));
        for (const auto& item : split(text, ", \t\r\n")) {
            if (item.size() > limits::path_bytes)
                throw refuse(line,
                             fmt::format("{} has a word longer than the length limit of {} bytes", key,
                                         limits::path_bytes),
                             "check that this is what you meant");
        }
        project_.lines.emplace(key + ' ' + text, line);
        return text;
    }

    std::vector<std::string> list_of(const std::string& key, const toml::node& value) {
        std::vector<std::string> items;
        if (!value.is_array()) items.push_back(text_of(key, value));
        for (std::size_t i = 0; value.is_array() && i < value.as_array()->size(); ++i)
            items.push_back(text_of(key, *value.as_array()->get(i)));
        project_.origin(key).within(
            [&] { require_few(split(join(items, ","), ",\r\n").size(), limits::list_items); });
        // The other lists are split where they are used, like the lists from the command line.
        if (key == "exclude" || key == "cuda") items = split(join(items, ","), ",\r\n");
        for (auto& item : items) item = std::string(trim(item));
        std::erase(items, "");
        return items;
    }

    void read_variables(unsigned line, const toml::node& table) {
        constexpr const char* example =
            R"(end the file with [env], and put each variable below it, as in CUDAHOSTCXX = "g++-12")";
        if (!table.is_table()) throw refuse(line, "env must be a table", example);
        for (const auto& [key, value] : *table.as_table()) {
            const std::string name(key.str());
            const auto refused = [&, at = key.source().begin.line](std::string_view problem,
                                                                   const Hint& hint) {
                return refuse(at, fmt::format("'{}' in [env] {}", name.substr(0, 100), problem), hint);
            };
            const auto lowered = lowercase(name);
            if (project_keys.contains(name))
                throw refused("is a project setting, not a variable", "move it above [env]");
            if (name.empty() || (name[0] >= '0' && name[0] <= '9') ||
                lowered.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos)
                throw refused("is not a valid variable name", "use letters, digits and _");
            if (any_glob_matches(own_variables, uppercase(name)))
                throw refused("is a variable that minictk reads or sets itself",
                              "set it in the shell instead");
            if (any_glob_matches(split(shell_variables, " "), name))
                throw refused("is a variable that shells use themselves",
                              "remove it, or give it another name");
            if (!value.is_string() || !is_plain_text(value.as_string()->get()))
                throw refused("must be one line of text, in quotes", example);
            project_.variables[name] = value.as_string()->get();
        }
    }

    void read_versions(unsigned line, const toml::node& value) {
        auto versions = list_of("cuda", value);
        std::set<std::string> seen;
        for (const auto& version : versions) {
            if (lowercase(version) == "auto") {
                throw refuse(
                    line, "'auto' would give each machine a different toolkit",
                    R"(name a version, as in cuda = "12.8"; nvidia-smi shows the newest that the driver supports)");
            }
            if (!seen.insert(lowercase(version)).second)
                throw refuse(line, fmt::format("cuda lists '{}' twice", version), "remove the duplicate");
        }
        project_.has_version_list = value.is_array() || versions.size() > 1;
        if (!versions.empty()) project_.versions = std::move(versions);
        project_.request.version = project_.versions.front();
    }

    void read_key(const std::string& key, unsigned line, const toml::node& value) {
        project_.lines[key] = line;
        for (const auto& [name, list] : lists_of(project_)) {
            if (key == name) *list = list_of(key, value);
        }
        if (key == "cuda") read_versions(line, value);
        if (key == "files") project_.request.files = lowercase(text_of(key, value));
        if (key == "prefix") project_.prefix = sys::native(replace_all(text_of(key, value), "\\", "/"));
        if (key == "pins") project_.pins = sys::native(replace_all(text_of(key, value), "\\", "/"));
        if (key == "python") project_.python = sys::native(replace_all(text_of(key, value), "\\", "/"));
        if (key == "env") read_variables(line, value);
        if (key == "library-path" || key == "shared") {
            if (!value.is_boolean())
                throw refuse(line, key + " must be true or false", "write it without quotes");
            (key == "shared" ? project_.shared : project_.library_path) = value.as_boolean()->get();
        }
        if (project_keys.contains(key)) return;
        std::vector<std::string> known;
        for (const auto& [name, meaning] : project_keys) known.push_back(name);
        const auto nearest = closest(lowercase(key), known);
        throw refuse(
            line, fmt::format("unknown key '{}'", key.substr(0, 100)),
            nearest ? fmt::format("did you mean '{}'?", *nearest) : "the keys are " + join(known, ", "));
    }

    Project project_;
};

}  // namespace

/// A JSON string is also a valid TOML string.
std::string toml_string(const std::string& text) {
    return std::string(trim(Json(text).dump()));
}

Project parse(std::string bytes, const sys::Path& file) {
    auto project = ProjectReader(file).read(decode_text(bytes, sys::text(file)));
    project.bytes = std::move(bytes);
    return project;
}

std::string to_toml(const Project& project) {
    std::string text;
    const auto quoted = [](const std::vector<std::string>& items) {
        std::vector<std::string> strings;
        for (const auto& item : items) strings.push_back(toml_string(item));
        return join(strings, ", ");
    };
    if (project.versions.size() > 1) {
        text += fmt::format("cuda = [{}]\n", quoted(project.versions));
    } else if (!project.versions.front().empty()) {
        text += fmt::format("cuda = {}\n", quoted(project.versions));
    }
    if (!project.python.empty())
        text += fmt::format("python = {}\n", toml_string(replace_all(sys::text(project.python), "\\", "/")));
    for (const auto& [name, list] : lists_of(project)) {
        if (!list->empty()) text += fmt::format("{} = [{}]\n", name, quoted(*list));
    }
    if (!project.request.files.empty())
        text += fmt::format("files = {}\n", toml_string(project.request.files));
    if (project.shared) text += "shared = true\n";
    if (project.prefix != default_prefix)
        text += fmt::format("prefix = {}\n", toml_string(replace_all(sys::text(project.prefix), "\\", "/")));
    if (!project.pins.empty())
        text += fmt::format("pins = {}\n", toml_string(replace_all(sys::text(project.pins), "\\", "/")));
    return text;
}

}  // namespace minictk::project
