#include "cli/action/action.hpp"

#include <algorithm>
#include <array>

#include "base/sys/folder.hpp"
#include "cli/commands/commands.hpp"

namespace minictk::cli::action {
namespace {

/// The default of `cuda-components`, which must match action.yml.
constexpr std::string_view default_components =
    "cuda_nvcc,cuda_cudart,cuda_crt,libnvvm,cuda_nvrtc,cuda_profiler_api,cuda_cccl,cuda_cupti,libnvjitlink,"
    "libcufile,libnvfatbin,libcudla";

std::string input(const Call& call, std::string_view name) {
    return std::string(trim(variable(call.environment, "INPUT_" + replace_all(uppercase(name), "-", "_"))));
}

void choice(const Call& call, std::string_view name, const std::string& usual, const std::string& other) {
    const auto value = input(call, name);
    if (value.empty() || value == usual || value == other) return;
    throw bad_usage(fmt::format("{} must be '{}' or '{}', not '{}'", name, usual, other, value));
}

/// Maps each option of `install` to the action's input for it, if there is such an input.
const std::map<std::string, std::string> inputs_by_flag{{"VERSION", "cuda-version"},
                                                        {"--allow-unpinned", "allow-unpinned"},
                                                        {"--base-url", "redist-base-url"},
                                                        {"--cache-form", "cache-form"},
                                                        {"--components", "cuda-components"},
                                                        {"--cuda", "cuda-version"},
                                                        {"--driver", "driver"},
                                                        {"--exclude", "exclude"},
                                                        {"--files", "files"},
                                                        {"--gpu", "gpu"},
                                                        {"--host-platform", "host-platform"},
                                                        {"--lock", "lock-file"},
                                                        {"--locked", "locked"},
                                                        {"--manifest-sha256", "manifest-sha256"},
                                                        {"--mirror", "mirror"},
                                                        {"--mode", "install-mode"},
                                                        {"--pins", "pins-file"},
                                                        {"--prefix", "cuda-path"},
                                                        {"--target-platform", "target-platforms"},
                                                        {"--with", "products"}};

/// Returns true if `cuda-version` selects a release of the checkout's project. That is the case when there is
/// a project and no other input says what to install.
bool selects_in_project(const Call& call) {
    const auto is_given = [&](const char* name) { return !input(call, name).empty(); };
    return is_given("cuda-version") && input(call, "install-mode") != "add" &&
           is_among(input(call, "cuda-components"), {"", std::string(default_components)}) &&
           std::ranges::none_of(std::array{"lock-file", "products", "target-platforms", "files"}, is_given) &&
           project::find_file(".");
}

/// Converts the action's inputs to the flags of `install`, so that both mean the same.
Arguments as_arguments(const Call& call) {
    Arguments arguments;
    const auto options = install_command().options;
    arguments.declare(options);
    choice(call, "install-mode", "replace", "add");
    choice(call, "cache-form", "packed", "original");
    // The runner always fills in the defaults of `cuda-components` and `cuda-path`. Those values count as not
    // given, so that a lock file or a project can decide instead.
    const bool selects = selects_in_project(call);
    const bool may_be_a_project =
        selects || (input(call, "cuda-version").empty() && input(call, "lock-file").empty());
    for (const auto& option : options) {
        const auto flag = option.key();
        if (!inputs_by_flag.contains(flag) || flag == (selects ? "VERSION" : "--cuda")) continue;
        const auto text = input(call, inputs_by_flag.at(flag));
        if (text.empty() || (flag == "--components" && text == default_components) ||
            (flag == "--prefix" && may_be_a_project && text == "./cuda_toolkit") ||
            (option.value.empty() && !option.is_positional() && !read_boolean(inputs_by_flag.at(flag), text)))
            continue;
        const bool is_path = sys::on_windows && is_among(option.value, {"DIR", "FILE", "SOURCE"});
        for (const auto& value : flag == "--mirror"    ? spec::split_sources(text)
                                 : flag == "--exclude" ? split(text, ",\r\n")
                                                       : std::vector{text}) {
            if (!trim(value).empty())
                arguments.add(flag, is_path ? from_git_bash(value) : std::string(trim(value)));
        }
    }
    // An empty `cuda-path`, such as one from an unset variable, means ./cuda_toolkit and not a project's
    // folder.
    if (!may_be_a_project && !arguments.has("--prefix") &&
        variable(call.environment, "MINICTK_PREFIX").empty())
        arguments.add("--prefix", "./cuda_toolkit");
    refuse_stray_addresses(options, arguments);
    return arguments;
}

/// Returns the wording of hints for the action. An option is shown as its input or its variable, and is left
/// out if it has neither. Commands, and settings that a project decides, are worded as on the command line.
Hint::Wording as_inputs(const Hint::Wording& as_for_install) {
    return [as_for_install](const Remedy& remedy) -> std::optional<std::string> {
        static const std::map<std::string, std::string> variables{
            {"--ca-bundle", "SSL_CERT_FILE"}, {"--jobs", "MINICTK_JOBS"}, {"--offline", "MINICTK_OFFLINE"}};
        const auto& [kind, text, subject, value] = remedy;
        auto words = as_for_install(remedy);
        if (kind == Remedy::Kind::add_component && words->starts_with("run "))
            return fmt::format("add {} to 'cuda-components'", subject);
        if (!words || !words->starts_with("--")) return words;
        if (variables.contains(subject)) return variables.at(subject) + (value.empty() ? "" : '=' + value);
        if (!inputs_by_flag.contains(subject)) return std::nullopt;
        const auto& shown = subject == "--allow-unpinned" ? "true" : value;
        return fmt::format("'{}{}'", inputs_by_flag.at(subject), shown.empty() ? "" : ": " + shown);
    };
}

void require_exported_prefix(const Call& call, const sys::Path& prefix) {
    const auto exported = variable(call.environment, "CUDA_PATH");
    std::error_code ignored;
    if (!exported.empty() && std::filesystem::equivalent(sys::native(exported), prefix, ignored)) return;
    throw bad_usage(fmt::format("install-mode 'add' needs cuda-path ({}) to be the CUDA_PATH that an earlier "
                                "call exported, but CUDA_PATH is {}",
                                sys::text(prefix), exported.empty() ? "not set" : exported),
                    "call the action with install-mode 'replace' and the same cuda-path first");
}

}  // namespace

Inputs::Inputs(const Call& call)
    : restores(read_boolean("restore-cache", input(call, "restore-cache"))),
      saves(read_boolean("save-cache", input(call, "save-cache"))),
      stubs(read_boolean("stubs", input(call, "stubs"))),
      key_suffix(input(call, "cache-key-suffix")) {
    call.console.wording = as_inputs(Hint::as_flags);
    const auto arguments = as_arguments(call);
    const Call as_install{.arguments = arguments, .environment = call.environment, .console = call.console};
    job.emplace(as_install, &Job::to_install);
    job->find_project();  // its [env] applies to any toolkit
    const auto& target = job->target;
    auto& settings = job->settings;
    call.console.wording = as_inputs(call.console.wording);

    if (job->basis == Job::Basis::nothing) {
        throw bad_usage("cuda-version is not set",
                        "set it, in quotes, or set lock-file, or check out a project with a minictk.toml");
    }
    if (!key_suffix.empty() && !is_identifier(key_suffix)) {
        throw bad_usage(fmt::format("cache-key-suffix '{}' is not usable", key_suffix),
                        "use up to 100 letters, digits and _ . + -");
    }
    if (!is_plain_text(sys::text(target.prefix)))
        throw bad_usage("cuda-path contains a line break or another control character");
    const auto named =
        target.prefix.has_filename() ? target.prefix : target.prefix.parent_path();  // "link/" too
    if (target.mode == Mode::replace && !named.empty() && sys::status(named).is_link()) {
        link = named;
        job->location.folder =
            sys::real_path(std::filesystem::absolute(named).parent_path()) / named.filename();
    }
    if (target.mode == Mode::add && stubs) {
        throw bad_usage("stubs cannot be set with install-mode 'add', which leaves the environment as it is",
                        "set stubs on the earlier call of the action that installed the toolkit");
    }
    if (target.mode == Mode::add) require_exported_prefix(call, toolkit::locate(*job).folder);

    // If GitHub's cache is not used, no cache is, unless a self-hosted runner sets MINICTK_CACHE_DIR.
    if (uses_githubs_cache()) {
        // The last part of the path is not resolved: if the checkout has a link there, the link must be
        // removed and not followed.
        settings.cache_dir =
            sys::real_path(sys::native(variable(call.environment, "GITHUB_WORKSPACE"))) / cache_folder;
        // The entry's key depends on `files`, so a run that restores the entry never needs the files that
        // were left out.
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
