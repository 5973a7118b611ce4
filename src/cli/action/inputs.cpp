#include "cli/action/inputs.hpp"

#include "cli/commands/commands.hpp"
#include "cli/invocation/options.hpp"
#include "cli/invocation/parser.hpp"
#include "cli/invocation/project.hpp"
#include "sys/folder.hpp"

namespace minictk::cli::action {
namespace {

/// As action.yml has it.
constexpr std::string_view default_components =
    "cuda_nvcc,cuda_cudart,cuda_crt,libnvvm,cuda_nvrtc,cuda_profiler_api,cuda_cccl,cuda_cupti,libnvjitlink,"
    "libcufile,libnvfatbin,libcudla";

std::string input(const Call& call, std::string_view name) {
    std::string key = "INPUT_";
    for (const char c : name) key += c == '-' ? '_' : c >= 'a' ? static_cast<char>(c - 'a' + 'A') : c;
    return std::string(trim(variable(call.environment, key)));
}

std::string path_input(const Call& call, std::string_view name) {
    return sys::on_windows ? from_git_bash(input(call, name)) : input(call, name);
}

std::string choice(const Call& call, std::string_view name, const std::string& usual,
                   const std::string& other) {
    auto value = input(call, name);
    if (value.empty() || value == usual || value == other) return value;
    throw Error(ErrorKind::usage,
                fmt::format("{} must be '{}' or '{}', not '{}'", name, usual, other, value));
}

bool is_on(const Call& call, std::string_view name) {
    return read_boolean(name, input(call, name));
}

/// The inputs as the flags of `install`, so that both mean the same.
Arguments as_arguments(const Call& call) {
    Arguments arguments;
    arguments.declare(install_command().options);
    const auto pass = [&](const std::string& flag, const std::string& value) {
        if (!value.empty()) arguments.add(flag, value);
    };
    pass("VERSION", input(call, "cuda-version"));
    // The runner fills in the default list, which would clash with a lock file, so it counts as not given.
    const auto components = input(call, "cuda-components");
    if (components != default_components) pass("--components", components);
    pass("--host-platform", input(call, "host-platform"));
    pass("--target-platform", input(call, "target-platforms"));
    pass("--files", input(call, "files"));
    pass("--with", input(call, "products"));
    pass("--lock", path_input(call, "lock-file"));
    if (is_on(call, "locked")) arguments.add("--locked", {});
    // The runner fills in this default too, which gives way to a project's prefix.
    const bool is_project = !arguments.has("VERSION") && !arguments.has("--lock");
    const auto prefix = path_input(call, "cuda-path");
    if (!is_project || prefix != "./cuda_toolkit") pass("--prefix", prefix);
    // An empty input, as from a variable that is not set, means that default and not a project's folder.
    if (!is_project && prefix.empty() && variable(call.environment, "MINICTK_PREFIX").empty())
        pass("--prefix", "./cuda_toolkit");
    pass("--mode", choice(call, "install-mode", "replace", "add"));
    for (const auto& pattern : split(input(call, "exclude"), ",\r\n"))
        pass("--exclude", std::string(trim(pattern)));
    pass("--base-url", path_input(call, "redist-base-url"));
    for (const auto& mirror : split_sources(input(call, "mirror")))
        pass("--mirror", sys::on_windows ? from_git_bash(mirror) : mirror);
    pass("--manifest-sha256", input(call, "manifest-sha256"));
    pass("--pins", path_input(call, "pins-file"));
    if (is_on(call, "allow-unpinned")) arguments.add("--allow-unpinned", {});
    pass("--cache-form", choice(call, "cache-form", "packed", "original"));
    refuse_stray_addresses(install_command().options, arguments);
    return arguments;
}

void require_exported_prefix(const Call& call, const sys::Path& prefix) {
    const auto exported = variable(call.environment, "CUDA_PATH");
    std::error_code ignored;
    if (!exported.empty() && std::filesystem::equivalent(sys::native(exported), prefix, ignored)) return;
    throw Error(ErrorKind::usage,
                fmt::format("install-mode 'add' needs cuda-path ({}) to be the CUDA_PATH that an earlier "
                            "call exported, but CUDA_PATH is {}",
                            sys::text(prefix), exported.empty() ? "not set" : exported),
                "call the action with install-mode 'replace' and the same cuda-path first");
}

}  // namespace

Inputs::Inputs(const Call& call)
    : restores(is_on(call, "restore-cache")),
      saves(is_on(call, "save-cache")),
      stubs(is_on(call, "stubs")),
      key_suffix(input(call, "cache-key-suffix")) {
    const auto arguments = as_arguments(call);
    const Call as_install{.arguments = arguments, .environment = call.environment, .console = call.console};
    auto asked = read_asked(as_install);
    request = std::move(asked.request);
    settings = std::move(asked.settings);
    target = read_target(as_install);

    if (request.version.empty() && request.lock.empty() && !asked.project) {
        throw Error(ErrorKind::usage, "cuda-version is not set",
                    "set it, in quotes, or set lock-file, or check out a project with a minictk.toml");
    }
    if (!key_suffix.empty() && !is_identifier(key_suffix)) {
        throw Error(ErrorKind::usage, fmt::format("cache-key-suffix '{}' is not usable", key_suffix),
                    "use up to 100 letters, digits and _ . + -");
    }
    if (!is_plain_text(sys::text(target.prefix)))
        throw Error(ErrorKind::usage, "cuda-path has a line end or another control character");
    if (!target.prefix.has_filename())
        target.prefix = target.prefix.parent_path();  // "link/" is still the link
    // A project's file may name any of its folders, so only one that the workflow names is emptied.
    target.force = target.mode == Mode::replace && (!asked.project || names_prefix(as_install));
    if (target.mode == Mode::add && stubs) {
        throw Error(ErrorKind::usage,
                    "stubs cannot be set with install-mode 'add', which leaves the environment as it is",
                    "set it on the call that made the toolkit");
    }
    if (target.mode == Mode::add) require_exported_prefix(call, target.prefix);

    // Without GitHub's cache there is none, unless a self-hosted runner sets MINICTK_CACHE_DIR.
    if (uses_githubs_cache()) {
        // The last name is not resolved: a link there, from the checkout, must be removed and not followed.
        settings.cache_dir =
            sys::real_path(sys::native(variable(call.environment, "GITHUB_WORKSPACE"))) / cache_folder;
        // The entry's key depends on `files`, so no run that restores it wants the other files.
        if (settings.cache_form == CacheForm::packed) settings.cache_form = CacheForm::trimmed;
    } else if (variable(call.environment, "MINICTK_CACHE_DIR").empty()) {
        settings.cache_dir.clear();
    }
}

std::string from_git_bash(const std::string& path) {
    const bool has_drive = path.size() > 1 && path[0] == '/' && is_identifier(path.substr(1, 1)) &&
                           (path.size() == 2 || path[2] == '/');
    return has_drive ? path.substr(1, 1) + ":/" + path.substr(std::min<std::size_t>(3, path.size())) : path;
}

}  // namespace minictk::cli::action
