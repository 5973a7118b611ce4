#include <fmt/core.h>

#include "acquire/fetcher.hpp"
#include "acquire/trust.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options.hpp"
#include "formats/catalog.hpp"
#include "hash/sha256.hpp"
#include "model/limits.hpp"
#include "sys/file.hpp"
#include "text/text.hpp"

namespace minictk::cli {
// The subcommands of cuda-python's fetch_ctk_redistrib.py. Scripts match on their output, so its wording is
// fixed.
namespace {

Error failure(const std::string& message) {
    return {ErrorKind::failure, message};
}

std::string fetch_metadata(const Call& call, const std::string& address) {
    if (!lowercase(address).starts_with("https://") || address.substr(8).starts_with('/') ||
        address.size() == 8) {
        throw failure("metadata URL must be an https URL");
    }
    auto settings = read_settings(call);
    settings.mirrors = {address};
    const Reporter reporter(call.console.observer());
    acquire::Fetcher fetcher(settings, reporter);
    std::string bytes;
    const auto attempt = [&](const net::Url& url) {
        bytes.clear();
        return acquire::Attempt{fetcher.client().get(
            {url, limits::manifest_bytes, false, {}, [&](std::string_view more) { bytes += more; }})};
    };
    if (const auto failed = fetcher.fetch(cuda_product, {}, "the metadata", attempt)) throw Error(*failed);
    return bytes;
}

JsonView load_metadata(const Call& call) {
    const auto& given = call.arguments;
    if (given.has("--metadata-path") == given.has("--metadata-url"))
        throw failure("exactly one of --metadata-path or --metadata-url is required");
    const auto path = given.text("--metadata-path");
    const auto url = given.text("--metadata-url");
    const auto bytes = given.has("--metadata-url")
                           ? fetch_metadata(call, url)
                           : sys::read_file(sys::native(path), limits::manifest_bytes);
    auto metadata =
        JsonView::parse(bytes, "metadata " + (url.empty() ? path : net::Url::parse(url).display()), "");
    if (!metadata.is_object()) metadata.fail("must be a JSON object");
    return metadata;
}

Platform platform_of(const Call& call) {
    const auto name = call.arguments.text("--host-platform");
    const auto platform = Platform::find(name);
    if (!platform || platform->name != name)
        throw failure(fmt::format("unsupported host-platform: '{}'", name));
    return *platform;
}

std::optional<JsonView> component_in(const JsonView& metadata, const std::string& key) {
    auto component = metadata.find(key);
    return component && component->is_object() ? component : std::nullopt;
}

/// `name`, or its newer name where the manifest has only that.
std::string key_of(const JsonView& metadata, const std::string& name) {
    for (const auto& [newer, older] : formats::catalog().renamed) {
        if (older == name && !component_in(metadata, name) && component_in(metadata, newer)) return newer;
    }
    return name;
}

int filter_components(const Call& call) {
    const auto metadata = load_metadata(call);
    const auto platform = platform_of(call);
    const auto version = call.arguments.text("--cuda-version");
    const auto major = parse_number(trim(version.substr(0, version.find('.'))));
    if (!major) throw failure(fmt::format("invalid cuda-version: '{}'", version));

    std::vector<std::string> keys;
    for (const auto& name : split(call.arguments.text("--components"), ",")) {
        if (name == "libnvjitlink" && *major < 12) continue;
        if ((name == "cuda_crt" || name == "libnvvm") && *major < 13) continue;
        if (name == "libcufile" && platform.is_windows()) continue;
        const auto key = key_of(metadata, name);
        if (const auto component = component_in(metadata, key); component && component->find(platform.key)) {
            keys.push_back(key);
        } else {
            call.console.complain(fmt::format(
                "Skipping unsupported CTK component '{}' for host-platform '{}'", name, platform.name));
        }
    }
    call.console.line(join(keys, ","));
    return 0;
}

int print_field(const Call& call, std::string_view field) {
    const auto metadata = load_metadata(call);
    const auto platform = platform_of(call);
    const auto key = key_of(metadata, call.arguments.text("--component"));
    const auto component = component_in(metadata, key);
    if (!component) throw failure(fmt::format("unknown CTK component '{}'", key));
    const auto record = component->find(platform.key);
    if (!record)
        throw failure(
            fmt::format("CTK component '{}' is not available for redistrib subdir '{}'", key, platform.key));
    call.console.line(record->at(field).string());
    return 0;
}

int verify_metadata(const Call& call) {
    const auto label = call.arguments.text("--cuda-version");
    const auto version = Version::parse(label);
    if (!version) throw failure(fmt::format("invalid cuda-version: '{}'", label));
    const auto path = call.arguments.text("--metadata-path");
    const auto digest = hash::sha256(sys::read_file(sys::native(path), limits::manifest_bytes));
    const bool is_public = call.arguments.text("--metadata-source", "public") == "public";
    const auto objection =
        acquire::Trust({std::string(cuda_product), *version}, {}, {}, is_public).judge(digest);
    if (!objection) return 0;
    const auto text = fmt::format("metadata {} for CUDA {}: {}", path, label, objection->problem);
    if (objection->is_fatal) throw failure(text);
    call.console.complain("WARNING: " + text);
    return 0;
}

/// Every failure is one line and exit 1.
std::function<int(const Call&)> as_script(std::function<int(const Call&)> run) {
    return [run = std::move(run)](const Call& call) {
        try {
            return run(call);
        } catch (const Error& error) {
            if (error.cause() == ErrorCause::cancelled) throw;
            call.console.complain(fmt::format("ERROR: {}", error.what()));
            return 1;
        }
    };
}

}  // namespace

std::vector<Command> script_commands() {
    constexpr auto required = Option::Count::required;
    const Option version{"--cuda-version", "VERSION", "The CUDA release", required};
    const Options common{
        {"--host-platform", "PLATFORM", "linux-64, linux-aarch64, win-64 or win-arm64", required},
        {"--metadata-path", "FILE", "The manifest, as a file"},
        {"--metadata-url", "URL", "The manifest, as an https URL"}};
    const auto field_command = [&](const std::string& name, const std::string& field) {
        return Command{
            name,
            fmt::format("Print a component's {}", field),
            {name + " --host-platform linux-64 --component cuda_nvcc --metadata-path redistrib.json"},
            common + Options{{"--component", "NAME", "The manifest's key", required}},
            as_script([field](const Call& call) { return print_field(call, field); })};
    };
    return {{"filter-components",
             "Print those of the components that the manifest has",
             {"filter-components --host-platform win-64 --cuda-version 13.0.2 --components "
              "cuda_nvcc,libcufile --metadata-path redistrib.json"},
             common + Options{version,
                              {"--components", "LIST", "The manifest's keys, joined by commas", required}},
             as_script(filter_components)},
            field_command("component-relative-path", "relative_path"),
            field_command("component-sha256", "sha256"),
            {"verify-metadata",
             "Check a manifest against its built-in pin",
             {"verify-metadata --cuda-version 13.0.2 --metadata-path redistrib.json"},
             {version,
              {"--metadata-path", "FILE", "The manifest", required},
              {"--metadata-source", "public|custom",
               "With custom, a failed check is a warning (default: public)"}},
             as_script(verify_metadata)}};
}

}  // namespace minictk::cli
