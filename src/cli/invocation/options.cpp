#include "cli/invocation/options.hpp"

#include "sys/file.hpp"
#include "text/text.hpp"

namespace minictk::cli {
namespace {

constexpr auto repeated = Option::Count::repeated;

/// Empty, which means no cache, if there is no home folder.
sys::Path default_cache(const Variables& environment) {
    const auto base = sys::native(variable(environment, sys::on_windows ? "LOCALAPPDATA" : "XDG_CACHE_HOME"));
    if (base.is_absolute()) return sys::on_windows ? base / "minictk" / "cache" : base / "minictk";
    const auto home = home_folder(environment);
    return home.empty() ? home : home / ".cache" / "minictk";
}

void read_certificates(const Call& call, Settings& settings) {
    if (call.arguments.has("--ca-bundle")) {
        settings.ca_bundle = read_path(call, call.arguments.text("--ca-bundle"));
        sys::File(settings.ca_bundle, sys::File::Access::read)
            .close();  // a missing file is reported now, more clearly than TLS would
        return;
    }
    for (const char* name : {"SSL_CERT_FILE", "CURL_CA_BUNDLE"}) {
        if (settings.ca_bundle.empty()) settings.ca_bundle = sys::native(variable(call.environment, name));
    }
    settings.ca_folder = sys::native(variable(call.environment, "SSL_CERT_DIR"));
}

/// Refuses an empty value, which usually comes from an unset variable and could drop a pin unseen.
std::string non_empty(const Call& call, const std::string& flag) {
    auto text = call.arguments.text(flag);
    if (call.arguments.has(flag) && trim(text).empty())
        throw Error(ErrorKind::usage, flag + " is empty", "give it a value, or leave it out");
    return text;
}

void warn_if_mirror_wins(const Call& call, const Settings& settings) {
    if (call.arguments.has("--mirror") || settings.mirrors.empty() || !call.arguments.has("--base-url"))
        return;
    try {
        if (describe_source({.base_url = settings.base_url}) == describe_source({})) return;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): what does not parse is not NVIDIA's server
    }
    call.console.warn(fmt::format(
        "MINICTK_MIRROR is set and wins over --base-url, so the source is {}; unset it to use the base URL",
        describe_source(settings)));
}

}  // namespace

Option prefix_option() {
    return {"-p,--prefix", "DIR",
            "The toolkit's folder (default: the project's, or ./cuda_toolkit) [MINICTK_PREFIX]"};
}

Option platform_option(Option::Count count) {
    return {
        "--host-platform", "PLATFORM",
        "linux-64, linux-aarch64, win-64, win-arm64, linux-tegra or linux-ppc64le (default: this machine's)",
        count};
}

Option product_option() {
    return {"--product", "NAME", "Another product than CUDA, such as cudnn"};
}

Option lock_option() {
    return {"--lock", "FILE", "Take exactly what this lock file lists"};
}

Option pins_option() {
    return {"--pins", "FILE", "Your own pins, in place of the built-in ones for their releases"};
}

Option mode_option() {
    return {"--mode", "replace|add", "Leave exactly this (default), or add it to what is there"};
}

Option exclude_option() {
    return {"--exclude", "GLOB", "Leave out files by their path in the prefix", repeated};
}

Option stubs_option() {
    return {"--stubs", "",
            "Let programs that need the driver link and start without one; hides a real driver"};
}

Option cache_dir_option() {
    return {"--cache-dir", "DIR", "The cache's folder [MINICTK_CACHE_DIR]"};
}

Options selection_options(bool with_version) {
    const Option version{
        "VERSION", "",
        "A CUDA release: 13.0.2; 13.0, 13.x or latest for the newest pinned match; auto for the driver's"};
    return (with_version ? Options{version} : Options()) +
           Options{
               {"-c,--components", "LIST",
                "Components, or the groups mini (default), compiler, math, debug, clang, torch and all",
                repeated},
               {"--with", "PRODUCT=VERSION", "Another product too, such as cudnn=9.14.0", repeated},
               {"--no-deps", "", "Leave out the components that the named ones need"},
               {"--target-platform", "PLATFORM",
                "Add headers and libraries to build for linux-aarch64, linux-tegra or win-arm64", repeated},
               {"--files", "all|build|runtime",
                "Every file (default), what a build needs, or what a running program needs"}};
}

Options source_options() {
    return {{"--mirror", "SOURCE", "A URL or folder with NVIDIA's releases; tried in order [MINICTK_MIRROR]",
             repeated},
            {"--base-url", "SOURCE", "A URL or folder with releases of its own [MINICTK_BASE_URL]"},
            {"--offline", "", "Never open a connection [MINICTK_OFFLINE]"},
            {"--ca-bundle", "FILE", "The CA certificates to trust [SSL_CERT_FILE]"},
            {"--netrc", "", "Take credentials from ~/.netrc"},
            {"--retries", "N", "Further attempts at a source that makes no progress (default: 5)"},
            {"--stall-timeout", "SECONDS", "How long a transfer may stay under 1 kB/s (default: 30)"},
            {"-j,--jobs", "N", "Archives to unpack at once (default: the cores, up to 8) [MINICTK_JOBS]"}};
}

Options trust_options() {
    return {{"--manifest-sha256", "HEX", "Your own pin for CUDA's manifest"},
            pins_option(),
            {"--allow-unpinned", "", "Accept a release of NVIDIA's that has no pin"},
            {"--require-pin", "", "Refuse a --base-url manifest that does not match a pin"}};
}

Options cache_options() {
    return {cache_dir_option(),
            {"--cache-form", "packed|trimmed|original",
             "Keep archives recompressed (default), that without what --files leaves out, or as published"},
            {"--no-cache", "", "Neither read nor write the cache"}};
}

Request read_selection(const Call& call) {
    const auto& given = call.arguments;
    return {.components = given.list("--components"),
            .with = given.list("--with"),
            .no_deps = given.has("--no-deps"),
            .target_platforms = given.list("--target-platform"),
            .files = given.text("--files")};
}

Settings read_settings(const Call& call) {
    auto settings = read_sources(call);
    settings.manifest_sha256 = non_empty(call, "--manifest-sha256");
    settings.pins = read_path_flag(call, "--pins");
    settings.allow_unpinned = call.arguments.has("--allow-unpinned");
    settings.require_pin = call.arguments.has("--require-pin");
    read_cache(call, settings);
    return settings;
}

void read_cache(const Call& call, Settings& settings) {
    if (!call.arguments.has("--no-cache")) settings.cache_dir = read_cache_dir(call);
    const auto form = call.arguments.text("--cache-form");
    if (form == "trimmed") settings.cache_form = CacheForm::trimmed;
    if (form == "original") settings.cache_form = CacheForm::original;
}

sys::Path read_cache_dir(const Call& call) {
    const auto folder = call.arguments.text("--cache-dir", variable(call.environment, "MINICTK_CACHE_DIR"));
    return folder.empty() ? default_cache(call.environment) : read_path(call, folder);
}

sys::Path read_path_flag(const Call& call, const std::string& flag) {
    return read_path(call, non_empty(call, flag));
}

Settings read_sources(const Call& call) {
    const auto& given = call.arguments;
    const auto from = [&](const char* name) { return variable(call.environment, name); };
    Settings settings;
    settings.mirrors = given.has("--mirror") ? given.list("--mirror") : split_sources(from("MINICTK_MIRROR"));
    settings.base_url = given.text("--base-url", from("MINICTK_BASE_URL"));
    warn_if_mirror_wins(call, settings);
    settings.offline = given.has("--offline") || read_boolean("MINICTK_OFFLINE", from("MINICTK_OFFLINE"));
    if (const auto jobs = given.text("--jobs", from("MINICTK_JOBS")); !jobs.empty() || given.has("--jobs")) {
        settings.jobs = read_number(given.has("--jobs") ? "--jobs" : "MINICTK_JOBS", jobs, 1, 256);
    }

    read_certificates(call, settings);
    settings.netrc = given.has("--netrc");
    if (given.has("--retries"))
        settings.retries = read_number("--retries", given.text("--retries"), 0, 10'000);
    if (given.has("--stall-timeout")) {
        settings.stall_timeout =
            std::chrono::seconds(read_number("--stall-timeout", given.text("--stall-timeout"), 1, 86'400));
    }
    settings.source_date_epoch = read_source_date_epoch(call);
    return settings;
}

std::optional<std::int64_t> read_source_date_epoch(const Call& call) {
    const auto text = variable(call.environment, "SOURCE_DATE_EPOCH");
    if (const auto seconds = parse_number(trim(text))) return static_cast<std::int64_t>(*seconds);
    // The variable belongs to the whole build, so a value that makes no sense here is no reason to stop.
    if (!trim(text).empty())
        call.console.warn("ignoring SOURCE_DATE_EPOCH, which is not a number of seconds");
    return std::nullopt;
}

sys::Path home_folder(const Variables& environment) {
    return sys::native(variable(environment, sys::on_windows ? "USERPROFILE" : "HOME"));
}

sys::Path read_path(const Call& call, std::string_view text) {
    const auto home = home_folder(call.environment);
    if (home.empty() || (text != "~" && !text.starts_with("~/"))) return sys::native(text);
    return sys::native(sys::text(home).append(text.substr(1)));
}

unsigned read_number(std::string_view name, std::string_view text, unsigned least, unsigned most) {
    const auto number = parse_number(trim(text));
    if (number && *number >= least && *number <= most) return static_cast<unsigned>(*number);
    throw Error(ErrorKind::usage,
                fmt::format("{} must be a whole number from {} to {}, not '{}'", name, least, most, text));
}

bool read_boolean(std::string_view name, std::string_view text) {
    const auto word = lowercase(trim(text));
    if (word == "1" || word == "true" || word == "yes" || word == "on") return true;
    if (word.empty() || word == "0" || word == "false" || word == "no" || word == "off") return false;
    throw Error(ErrorKind::usage, fmt::format("{} must be true or false, not '{}'", name, text));
}

}  // namespace minictk::cli
