#include "formats/lock_file.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "formats/records.hpp"
#include "text/text.hpp"

namespace minictk::formats {
namespace {

constexpr int newest_lock_format = 2;

/// A misspelt key is refused, since it could be that of a hash, which would then go unchecked.
void refuse_unknown_keys(const JsonView& json, std::initializer_list<std::string_view> known) {
    for (const auto& [key, value] : json.members()) {
        if (std::find(known.begin(), known.end(), key) == known.end())
            value.fail("is not a key of a lock file");
    }
}

std::vector<Release> read_releases(const JsonView& json) {
    std::map<std::pair<bool, std::string>, Release> sorted;
    for (const auto& item : json.items()) {
        const auto release = read_release(item);
        if (!sorted.try_emplace({release.product != cuda_product, release.product}, release).second) {
            item.fail(fmt::format("lists the product '{}' a second time", release.product));
        }
    }
    std::vector<Release> releases;
    for (const auto& [key, release] : sorted) releases.push_back(release);
    if (releases.empty() || releases.front().product != cuda_product)
        json.fail("must list the product 'cuda'");
    return releases;
}

std::vector<Artifact> read_artifacts(const JsonView& json, const std::vector<Release>& releases) {
    std::vector<Artifact> artifacts;
    std::set<std::string> names;
    for (const auto& item : json.items()) {
        refuse_unknown_keys(
            item, {"contents_sha256", "cuda_major", "file_set", "license", "name", "needs", "optional_for",
                   "pack_sha256", "pack_size", "parts", "product", "relative_path", "sha256", "size",
                   "target_platform", "title", "variant", "version"});
        const auto product = item.at("product");
        const auto release = std::find_if(releases.begin(), releases.end(), [&](const Release& listed) {
            return listed.product == product.string();
        });
        if (release == releases.end()) product.fail("is not among the releases");
        auto artifact = read_artifact(item, *release);
        if (!names.insert(artifact.label()).second) {
            item.fail(fmt::format("lists the component '{}' a second time", artifact.label()));
        }
        artifacts.push_back(std::move(artifact));
    }
    if (artifacts.empty()) json.fail("lists no components");
    std::sort(artifacts.begin(), artifacts.end(), std::mem_fn(&Artifact::precedes));
    return artifacts;
}

}  // namespace

std::string write_lock(const Selections& lock) {
    auto platforms = Json::object();
    const auto& exclude = lock.at(0).exclude;
    int format = exclude.empty() && lock.at(0).project.empty() ? 1 : 2;
    for (const auto& selection : lock) {
        format = std::max(format, format_for(selection.artifacts));
        platforms.set(selection.platform.name,
                      Json::array(selection.artifacts, [](const Artifact& artifact) -> Json {
                          return write_artifact(artifact).set("product", artifact.release.product);
                      }));
    }
    auto json = Json::object();
    if (!exclude.empty()) json.set("exclude", exclude);
    auto project = Json::object();
    for (const auto& [key, values] : lock.at(0).project) project.set(key, values);
    if (!lock.at(0).project.empty()) json.set("project", std::move(project));
    return json.set("format", format)
        .set("releases", Json::array(lock.at(0).releases, write_release))
        .set("platforms", std::move(platforms))
        .dump();
}

Selections read_lock(std::string_view bytes, const std::string& origin) {
    const auto json =
        JsonView::parse(bytes, "the lock file " + origin, "mend it, or write it again with `minictk lock`");
    json.require_format(newest_lock_format);
    refuse_unknown_keys(json, {"exclude", "format", "platforms", "project", "releases"});
    const auto releases = read_releases(json.at("releases"));
    Selections lock;
    for (const auto& [name, artifacts] : json.at("platforms").members()) {
        const auto platform = Platform::find(name);
        if (!platform || platform->name != name) artifacts.fail("is not the name of a platform");
        lock.push_back(
            {.platform = *platform, .releases = releases, .artifacts = read_artifacts(artifacts, releases)});
        if (const auto exclude = json.find("exclude")) lock.back().exclude = exclude->strings();
        if (const auto project = json.find("project")) lock.back().project = project->string_lists();
    }
    if (lock.empty()) json.at("platforms").fail("is empty");
    return lock;
}

}  // namespace minictk::formats
