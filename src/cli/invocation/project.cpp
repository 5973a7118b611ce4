#include "cli/invocation/project.hpp"

#include "cli/invocation/options.hpp"
#include "sys/folder.hpp"

namespace minictk::cli {
namespace {

/// The first flag given that chooses what to install; empty if there is none.
std::string selection_flag(const Call& call) {
    for (const auto& option : selection_options(false)) {
        if (call.arguments.has(option.key())) return option.key();
    }
    return {};
}

Asked asked_by(const Project& project, const Call& call) {
    if (const auto flag = selection_flag(call); !flag.empty()) {
        throw Error(ErrorKind::usage,
                    fmt::format("{} says what to install, so {} cannot", sys::text(project.file), flag),
                    "change that file, or name a version of CUDA too");
    }
    Asked asked{.request = {.project = project.file,
                            .relock = call.arguments.has("--locked") ? Relock::never : Relock::as_needed},
                .settings = read_settings(call),
                .project = project};
    if (!asked.settings.mirrors.empty() || !asked.settings.base_url.empty()) return asked;
    for (const auto& source : split_sources(join(project.mirrors, "\n"))) {
        const bool is_url = source.find("://") != std::string::npos;
        asked.settings.mirrors.push_back(
            is_url ? source : sys::text(project.file.parent_path() / read_path(call, source)));
    }
    return asked;
}

void refuse_locked(const Call& call) {
    if (!call.arguments.has("--locked")) return;
    throw Error(ErrorKind::usage, "--locked checks a project's lock file, but this command uses no project",
                "run it in a folder with a minictk.toml, and name no version or toolkit");
}

}  // namespace

Option locked_option() {
    return {"--locked", "", "In a project, exit 3 rather than change minictk.lock"};
}

Options on_demand_options() {
    const Options own{prefix_option(),
                      stubs_option(),
                      locked_option(),
                      {"--cuda", "VERSION",
                       "Use a toolkit of this release that is kept in the cache, making it if need be"}};
    return own + selection_options(false) + source_options() + trust_options() + cache_options();
}

std::optional<Project> project_here(const Call& call) {
    std::error_code deleted;
    const auto folder = std::filesystem::current_path(deleted);
    return deleted ? std::nullopt : find_project(folder, call.console.observer());
}

std::string read_version(const Call& call, const std::string& text, const Settings& settings) {
    if (lowercase(trim(text)) != "auto") return text;
    auto version = release_for_driver(call.environment, settings);
    call.console.note(
        fmt::format("using CUDA {}, the newest pinned release that the driver fully supports", version));
    return version;
}

Asked read_asked(const Call& call, bool takes_lock) {
    const auto& given = call.arguments;
    const auto lock = takes_lock ? read_path_flag(call, "--lock") : sys::Path();
    // An empty version usually comes from a variable that is not set, and must not mean the project's.
    const auto project = given.has("VERSION") || !lock.empty() ? std::nullopt : project_here(call);
    auto asked = project ? asked_by(*project, call)
                         : Asked{.request = read_selection(call), .settings = read_settings(call)};
    if (!project && lock.empty()) refuse_locked(call);
    asked.request.version = read_version(call, given.text("VERSION"), asked.settings);
    asked.request.host_platform = given.text("--host-platform");
    asked.request.lock = lock;
    return asked;
}

bool names_prefix(const Call& call) {
    return call.arguments.has("--prefix") || !variable(call.environment, "MINICTK_PREFIX").empty();
}

Target read_prefix(const Call& call) {
    Target target{.home = home_folder(call.environment)};
    if (call.arguments.has("--prefix")) {
        target.prefix = read_path_flag(call, "--prefix");
    } else if (names_prefix(call)) {
        target.prefix = read_path(call, variable(call.environment, "MINICTK_PREFIX"));
    } else if (const auto project = project_here(call)) {
        target.prefix = project->toolkit_folder();
    }
    return target;
}

Target read_target(const Call& call) {
    auto target = read_prefix(call);
    if (call.arguments.text("--mode") == "add") target.mode = Mode::add;
    target.exclude = call.arguments.list("--exclude");
    return target;
}

Toolkit open_toolkit(const Call& call, const Settings& settings) {
    auto target = read_prefix(call);
    const auto active = sys::native(variable(call.environment, "CUDA_PATH"));
    // A project's prefix is absolute, so it never equals the default.
    if (!names_prefix(call) && target.prefix == Target().prefix && !sys::is_present(target.prefix) &&
        !active.empty() && sys::is_present(active / ".minictk" / "receipt.json"))
        target.prefix = active;
    return Toolkit(target, settings, call.console.observer());
}

SharedToolkit toolkit_on_demand(const Call& call) {
    const auto& given = call.arguments;
    if (const auto project = given.has("--cuda") || names_prefix(call) ? std::nullopt : project_here(call)) {
        const auto asked = asked_by(*project, call);
        const Target target{.prefix = project->toolkit_folder(), .home = home_folder(call.environment)};
        ensure_installed(asked.request, target, asked.settings, call.console.observer());
        return {.prefix = target.prefix};
    }
    refuse_locked(call);
    if (!given.has("--cuda")) {
        if (const auto flag = selection_flag(call); !flag.empty())
            throw Error(ErrorKind::usage, flag + " needs --cuda",
                        "name a release, as in --cuda 12.8, or use `minictk add`");
        return {.prefix = open_toolkit(call).prefix()};
    }
    if (given.has("--prefix"))
        throw Error(ErrorKind::usage, "--cuda and --prefix each name a toolkit", "leave one of them out");
    const auto settings = read_settings(call);
    auto request = read_selection(call);
    request.version = read_version(call, given.text("--cuda"), settings);
    return shared_toolkit(request, settings, call.console.observer());
}

}  // namespace minictk::cli
