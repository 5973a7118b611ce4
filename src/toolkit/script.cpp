#include "minictk/script.hpp"

#include "base/json/json.hpp"
#include "base/limits.hpp"
#include "base/sha256.hpp"
#include "base/sys/file.hpp"
#include "base/text/text.hpp"
#include "fetch/acquire/fetcher.hpp"
#include "fetch/acquire/manifests.hpp"
#include "model/catalog/catalog.hpp"

namespace minictk::script {
namespace {

std::string fetch_metadata(const std::string& address, Settings settings, const Reporter& reporter) {
    if (!lowercase(address).starts_with("https://") || address.substr(8).starts_with('/') ||
        address.size() == 8)
        throw failed("metadata URL must be an https URL");
    settings.mirrors = {address};
    acquire::Fetcher fetcher(settings, reporter);
    std::string bytes;
    const auto attempt = [&](const net::Url& url) {
        bytes.clear();
        const auto take = [&](std::string_view more) { bytes += more; };
        return acquire::Attempt{
            .reply = fetcher.client().get({.url = url, .size = limits::manifest_bytes, .take = take})};
    };
    if (const auto failure = fetcher.fetch(cuda_product, {}, "the metadata", attempt)) throw Error(*failure);
    return bytes;
}

JsonView load_metadata(const Lookup& lookup, const Reporter& reporter) {
    const auto& path = lookup.metadata_path;
    const auto& url = lookup.metadata_url;
    if (path.empty() == url.empty())
        throw failed("exactly one of --metadata-path or --metadata-url is required");
    const auto bytes = url.empty() ? sys::read_file(sys::native(path), limits::manifest_bytes)
                                   : fetch_metadata(url, lookup.settings, reporter);
    auto metadata =
        JsonView::parse(bytes, "metadata " + (url.empty() ? path : net::Url::parse(url).display()), "");
    if (!metadata.is_object()) metadata.fail("must be a JSON object");
    return metadata;
}

Platform exact_platform(const std::string& name) {
    const auto platform = Platform::find(name);
    if (!platform || platform->name != name)
        throw failed(fmt::format("unsupported host-platform: '{}'", name));
    return *platform;
}

std::optional<JsonView> component_in(const JsonView& metadata, const std::string& key) {
    auto component = metadata.find(key);
    return component && component->is_object() ? component : std::nullopt;
}

/// Returns `name`, or the component's newer name if the manifest has only the newer name.
std::string key_of(const JsonView& metadata, const std::string& name) {
    for (const auto& [newer, older] : catalog().renamed) {
        if (older == name && !component_in(metadata, name) && component_in(metadata, newer)) return newer;
    }
    return name;
}

}  // namespace

std::vector<std::string> filter_components(const Lookup& lookup, const std::string& cuda_version,
                                           const std::vector<std::string>& components,
                                           const Observer& observer) {
    const Reporter reporter(observer);
    const auto metadata = load_metadata(lookup, reporter);
    const auto platform = exact_platform(lookup.host_platform);
    const auto major = parse_number(trim(cuda_version.substr(0, cuda_version.find('.'))));
    if (!major) throw failed(fmt::format("invalid cuda-version: '{}'", cuda_version));

    std::vector<std::string> keys;
    for (const auto& name : components) {
        if (name == "libnvjitlink" && *major < 12) continue;
        if ((name == "cuda_crt" || name == "libnvvm") && *major < 13) continue;
        if (name == "libcufile" && platform.is_windows()) continue;
        const auto key = key_of(metadata, name);
        if (const auto component = component_in(metadata, key); component && component->find(platform.key)) {
            keys.push_back(key);
        } else {  // a new reporter each time, so that a repeated name gives a repeated warning
            Reporter(observer).warn(fmt::format(
                "Skipping unsupported CTK component '{}' for host-platform '{}'", name, platform.name));
        }
    }
    return keys;
}

std::string component_field(const Lookup& lookup, const std::string& component, const std::string& field,
                            const Observer& observer) {
    const auto metadata = load_metadata(lookup, Reporter(observer));
    const auto platform = exact_platform(lookup.host_platform);
    const auto key = key_of(metadata, component);
    const auto found = component_in(metadata, key);
    if (!found) throw failed(fmt::format("unknown CTK component '{}'", key));
    if (const auto record = found->find(platform.key)) return record->at(field).string();
    throw failed(
        fmt::format("CTK component '{}' is not available for redistrib subdir '{}'", key, platform.key));
}

void verify_metadata(const std::string& metadata_path, const std::string& cuda_version, bool is_public,
                     const Observer& observer) {
    const auto version = Version::parse(cuda_version);
    if (!version) throw failed(fmt::format("invalid cuda-version: '{}'", cuda_version));
    const auto digest = hash::sha256(sys::read_file(sys::native(metadata_path), limits::manifest_bytes));
    const auto objection =
        acquire::Trust({.product = std::string(cuda_product), .version = *version}, {}, {}, is_public)
            .judge(digest);
    if (!objection) return;
    const auto text =
        fmt::format("metadata {} for CUDA {}: {}", metadata_path, cuda_version, objection->problem);
    if (objection->is_fatal) throw failed(text);
    Reporter(observer).warn("WARNING: " + text);
}

}  // namespace minictk::script
