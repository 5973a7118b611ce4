#include "base/sys/file.hpp"
#include "cli/invocation/options.hpp"

namespace minictk::cli {
namespace {

sys::Path home_folder(const Variables& environment) {
    return sys::native(variable(environment, sys::on_windows ? "USERPROFILE" : "HOME"));
}

/// Returns the working folder as the shell spells it, with links not resolved. Returns an empty path if the
/// folder has been deleted.
sys::Path working_folder(const Variables& environment) {
    const auto by_shell = sys::native(variable(environment, "PWD")).lexically_normal();
    std::error_code ignored;
    return by_shell.is_absolute() && std::filesystem::equivalent(by_shell, ".", ignored)
               ? by_shell
               : std::filesystem::current_path(ignored);
}

/// Returns the user's default cache folder. With no home folder it returns an empty path, which means no
/// cache.
sys::Path default_cache(const Variables& environment) {
    const auto base = sys::native(variable(environment, sys::on_windows ? "LOCALAPPDATA" : "XDG_CACHE_HOME"));
    if (base.is_absolute()) return sys::on_windows ? base / "minictk" / "cache" : base / "minictk";
    const auto home = home_folder(environment);
    return home.empty() ? home : home / ".cache" / "minictk";
}

void read_certificates(const Call& call, Settings& settings) {
    if (call.arguments.has("--ca-bundle")) {
        settings.ca_bundle = read_path(call, call.arguments.text("--ca-bundle"));
        // A missing file is reported now, more clearly than TLS would.
        sys::File(settings.ca_bundle, sys::File::Access::read).close();
        return;
    }
    for (const char* name : {"SSL_CERT_FILE", "CURL_CA_BUNDLE"}) {
        if (settings.ca_bundle.empty()) settings.ca_bundle = sys::native(variable(call.environment, name));
    }
    settings.ca_folder = sys::native(variable(call.environment, "SSL_CERT_DIR"));
}

/// Returns the flag's value, and throws if the value is empty. An empty value usually comes from an unset
/// variable, and could silently drop a pin.
std::string non_empty(const Call& call, const std::string& flag) {
    auto text = call.arguments.text(flag);
    if (call.arguments.has(flag) && trim(text).empty())
        throw bad_usage(flag + " is empty", "give it a value, or leave it out");
    return text;
}

void warn_if_mirror_wins(const Call& call, const Settings& settings) {
    if (call.arguments.has("--mirror") || settings.mirrors.empty() || !call.arguments.has("--base-url"))
        return;
    try {
        if (acquire::Sources({.base_url = settings.base_url}).are_nvidias_server()) return;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): what does not parse is not NVIDIA's server
    }
    call.console.warn(
        fmt::format("MINICTK_MIRROR is set and wins over the base URL, so the source is {}; unset "
                    "MINICTK_MIRROR to use the base URL",
                    acquire::Sources(settings).folders(cuda_product).front().display()));
}

Settings read_settings(const Call& call) {
    const auto& flags = call.arguments;
    const auto from = [&](const char* name) { return variable(call.environment, name); };
    const auto form = flags.text("--cache-form");
    Settings settings{
        .mirrors =
            flags.has("--mirror") ? flags.list("--mirror") : spec::split_sources(from("MINICTK_MIRROR")),
        .base_url = flags.text("--base-url", from("MINICTK_BASE_URL")),
        .manifest_sha256 = non_empty(call, "--manifest-sha256"),
        .pins = read_path_flag(call, "--pins"),
        .allow_unpinned = flags.has("--allow-unpinned"),
        .require_pin = flags.has("--require-pin"),
        .cache_dir = flags.has("--no-cache") ? sys::Path() : read_cache_dir(call),
        .cache_form = form == "trimmed"    ? CacheForm::trimmed
                      : form == "original" ? CacheForm::original
                                           : CacheForm::packed,
        .offline = flags.has("--offline") || read_boolean("MINICTK_OFFLINE", from("MINICTK_OFFLINE")),
        .netrc = flags.has("--netrc"),
        .retries = read_number("--retries", flags.text("--retries", "5"), 0, 10'000),
        .stall_timeout = std::chrono::seconds(
            read_number("--stall-timeout", flags.text("--stall-timeout", "30"), 1, 86'400)),
        .variables = call.environment};
    if (const auto jobs = flags.text("--jobs", from("MINICTK_JOBS")); !jobs.empty() || flags.has("--jobs"))
        settings.jobs = read_number(flags.has("--jobs") ? "--jobs" : "MINICTK_JOBS", jobs, 1, 256);
    warn_if_mirror_wins(call, settings);
    read_certificates(call, settings);
    // Other tools in the build read this variable too, so a value that minictk cannot use gives only a
    // warning.
    const auto epoch = from("SOURCE_DATE_EPOCH");
    settings.source_date_epoch = parse_number(trim(epoch));
    if (!settings.source_date_epoch && !trim(epoch).empty())
        call.console.warn("ignoring SOURCE_DATE_EPOCH, which is not a number of seconds");
    return settings;
}

}  // namespace

bool makes_toolkit_on_demand(const Arguments& arguments) {
    return arguments.accepts("--cuda") && arguments.accepts("--components") && !arguments.accepts("--mode");
}

toolkit::Inputs read_inputs(const Call& of_command) {
    const auto& accepted = of_command.arguments;
    auto flags = accepted;
    flags.declare(selection_options() + on_demand_options() +
                  Options{lock_option(),
                          platform_option(),
                          mode_option(),
                          exclude_option(),
                          cache_dir_option(),
                          {"--force", "", ""},
                          {"--dry-run", "", ""}});
    const Call call{.arguments = flags, .environment = of_command.environment, .console = of_command.console};
    // A command that contacts no source ignores the variables for sources, so a mistake in them cannot stop
    // it.
    const bool asks_sources = accepted.accepts("--mirror") ||
                              (accepted.accepts("--metadata-url") && accepted.has("--metadata-url"));
    std::vector<sys::Path> for_paths;
    for (const auto& text : flags.list("--for")) {
        if (trim(text).empty()) throw bad_usage("--for is empty", "give it a value, or leave it out");
        for_paths.push_back(read_path(call, text));
    }
    toolkit::Inputs given{
        .request = {.version = flags.text("VERSION"),
                    .components = flags.list("--components"),
                    .with = flags.list("--with"),
                    .host_platform = flags.text("--host-platform"),
                    .no_deps = flags.has("--no-deps"),
                    .lock = read_path_flag(call, "--lock"),
                    .target_platforms = flags.list("--target-platform"),
                    .files = flags.text("--files"),
                    .relock = flags.has("--locked") ? Relock::never : Relock::as_needed,
                    .for_path = for_paths.empty() ? sys::Path() : for_paths.front(),
                    .more_for_paths = {for_paths.begin() + (for_paths.empty() ? 0 : 1), for_paths.end()}},
        .target = {.prefix = read_path_flag(call, "--prefix"),
                   .mode = flags.text("--mode") == "add" ? Mode::add : Mode::replace,
                   .exclude = flags.list("--exclude"),
                   .force = flags.has("--force"),
                   .dry_run = flags.has("--dry-run"),
                   .home = home_folder(call.environment)},
        .settings = asks_sources ? read_settings(call)
                                 : Settings{.pins = read_path_flag(call, "--pins"),
                                            .cache_dir = read_cache_dir(call),
                                            .variables = call.environment},
        .folder = working_folder(call.environment),
        .active = sys::native(variable(call.environment, "CUDA_PATH")),
        .users_cache = default_cache(call.environment),
        .observer = call.console.observer()};
    // --gpu and --driver together describe one machine. If either flag is given, both MINICTK_GPU and
    // MINICTK_DRIVER are ignored.
    const bool has_flags = !non_empty(call, "--gpu").empty() || flags.has("--driver");
    given.settings.gpus =
        has_flags ? flags.list("--gpu") : std::vector{variable(call.environment, "MINICTK_GPU")};
    given.settings.driver =
        has_flags ? non_empty(call, "--driver") : variable(call.environment, "MINICTK_DRIVER");
    // An empty version usually comes from an unset variable, and must not fall back to the project's version.
    if (((flags.has("VERSION") && given.request.version.empty()) ||
         (flags.has("--cuda") && flags.text("--cuda").empty())) &&
        given.request.lock.empty())
        throw bad_usage("no CUDA version was given: it is empty", "name one, such as 13.0.2");
    // `install` puts the selected release into the prefix, so the two can be combined. Any other command uses
    // the prefix as it is, so there a flag that chooses the toolkit wins over MINICTK_PREFIX.
    const bool fills_prefix = accepted.accepts("--mode");
    const bool names_toolkit =
        !fills_prefix && (flags.has("--cuda") || (makes_toolkit_on_demand(accepted) && flags.has("--for")));
    if (!flags.has("--prefix") && !names_toolkit) {
        given.target.prefix = read_path(call, variable(call.environment, "MINICTK_PREFIX"));
        given.prefix_is_from_variable = !given.target.prefix.empty();
    }
    given.inherits_selection = accepted.accepts("--cuda") && (fills_prefix || !flags.has("--prefix"));
    given.selector = {.version = flags.text("--cuda"), .is_flag = flags.has("--cuda")};
    if (!given.selector.is_flag && given.inherits_selection)
        given.selector.version = trim(variable(call.environment, "MINICTK_CUDA"));
    return given;
}

sys::Path read_cache_dir(const Call& call) {
    const auto folder = call.arguments.text("--cache-dir", variable(call.environment, "MINICTK_CACHE_DIR"));
    return folder.empty() ? default_cache(call.environment) : read_path(call, folder);
}

sys::Path read_path_flag(const Call& call, const std::string& flag) {
    return read_path(call, non_empty(call, flag));
}

sys::Path read_path(const Call& call, std::string_view text) {
    return sys::expand_home(text, home_folder(call.environment));
}

unsigned read_number(std::string_view name, std::string_view text, unsigned least, unsigned most) {
    const auto number = parse_number(trim(text));
    if (number && *number >= least && *number <= most) return static_cast<unsigned>(*number);
    throw bad_usage(
        fmt::format("{} must be a whole number from {} to {}, not '{}'", name, least, most, text));
}

bool read_boolean(std::string_view name, std::string_view text) {
    const auto word = lowercase(trim(text));
    if (word == "1" || word == "true" || word == "yes" || word == "on") return true;
    if (word.empty() || word == "0" || word == "false" || word == "no" || word == "off") return false;
    throw bad_usage(fmt::format("{} must be true or false, not '{}'", name, text));
}

}  // namespace minictk::cli
