#include "model/formats/documents.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "base/sha256.hpp"
#include "base/text/text.hpp"
#include "model/formats/records.hpp"

namespace minictk::formats {
namespace {

constexpr int newest_lock_file_format = 3;

/// Throws for an unknown key. It could be the misspelt key of a hash, which would then go unchecked.
void refuse_unknown_keys(const JsonView& json, std::initializer_list<std::string_view> known) {
    for (const auto& [key, value] : json.members()) {
        if (std::ranges::find(known, key) == known.end()) value.fail("is not a key of a lock file");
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
        refuse_unknown_keys(item, {"contents_sha256", "cuda_major",    "extra_files", "file_set",
                                   "named_files",     "license",       "name",        "needs",
                                   "optional_for",    "pack_sha256",   "pack_size",   "parts",
                                   "product",         "relative_path", "sha256",      "size",
                                   "target_platform", "title",         "variant",     "version"});
        const auto product = item.at("product");
        const auto release = std::ranges::find_if(
            releases, [&](const Release& listed) { return listed.product == product.string(); });
        if (release == releases.end()) product.fail("is not among the releases");
        auto artifact = read_artifact(item, *release);
        if (!names.insert(artifact.label()).second) {
            item.fail(fmt::format("lists the component '{}' a second time", artifact.label()));
        }
        artifacts.push_back(std::move(artifact));
    }
    if (artifacts.empty()) json.fail("lists no components");
    std::ranges::sort(artifacts, std::mem_fn(&Artifact::precedes));
    return artifacts;
}

/// Returns a hash of a release's manifest and archives. Git merges two changes to a lock file line by line,
/// so it could put one branch's new archive under the other branch's new release. Both branches change the
/// line with this hash, which turns such a merge into a conflict.
Digest seal_of(const LockFile& lock_file, const Release& release) {
    auto text = release.manifest.hex();
    for (const auto& [platform, artifacts] : lock_file.artifacts) {
        for (const auto& artifact : artifacts) {
            if (artifact.release.product == release.product) text += artifact.sha256.hex();
        }
    }
    return hash::sha256(text);
}

Json write_lock_entry(const LockFile& lock_file) {
    const auto& [releases, artifacts, idle_targets, exclude, lists, is_mixed] = lock_file;
    auto platforms = Json::object();
    for (const auto& [platform, own] : artifacts) {
        platforms.set(platform, Json::array(own, [](const Artifact& artifact) -> Json {
                          return write_artifact(artifact).set("product", artifact.release.product);
                      }));
    }
    auto json = with_idle_targets(Json::object(), idle_targets);
    if (!exclude.empty()) json.set("exclude", exclude);
    auto project = Json::object();
    for (const auto& [key, values] : lists) project.set(key, values);
    if (!lists.empty()) json.set("project", std::move(project));
    json.set("releases", Json::array(releases,
                                     [&](const Release& release) -> Json {
                                         return write_release(release).set("archives_sha256",
                                                                           seal_of(lock_file, release).hex());
                                     }))
        .set("platforms", std::move(platforms));
    return json;
}

LockFile read_lock_entry(const JsonView& json) {
    LockFile lock_file{.releases = read_releases(json.at("releases")),
                       .idle_targets = read_idle_targets(json)};
    for (const auto& [name, artifacts] : json.at("platforms").members()) {
        const auto platform = Platform::find(name);
        if (!platform || platform->name != name) artifacts.fail("is not the name of a platform");
        lock_file.artifacts[platform->name] = read_artifacts(artifacts, lock_file.releases);
    }
    if (lock_file.artifacts.empty()) json.at("platforms").fail("is empty");
    for (const auto& item : json.at("releases").items()) {
        const auto seal = item.find("archives_sha256");
        if (seal && seal->digest() != seal_of(lock_file, read_release(item))) lock_file.is_mixed = true;
    }
    lock_file.exclude = json.strings_at("exclude");
    if (const auto project = json.find("project")) lock_file.project = project->string_lists();
    return lock_file;
}

}  // namespace

// The first entry is stored at the top level of the document, so that a script finds the default release at
// the same keys however many releases there are.
std::string write_lock_file(const LockEntries& entries) {
    auto json = write_lock_entry(entries.front()).set("format", newest_lock_file_format);
    if (entries.size() > 1)
        json.set("other_entries", Json::array(std::span(entries).subspan(1), write_lock_entry));
    return json.dump();
}

LockEntries read_lock_file(std::string_view bytes, const std::string& origin, const Hint& rewrite) {
    const auto json = JsonView::parse(bytes, "the lock file " + origin, "repair it" | rewrite);
    json.require_format(newest_lock_file_format);
    refuse_unknown_keys(
        json, {"exclude", "format", "idle_targets", "other_entries", "platforms", "project", "releases"});
    LockEntries entries{read_lock_entry(json)};
    const auto others = json.find("other_entries");
    for (const auto& other : others ? others->items() : std::vector<JsonView>()) {
        refuse_unknown_keys(other, {"exclude", "idle_targets", "platforms", "project", "releases"});
        entries.push_back(read_lock_entry(other));
    }
    return entries;
}

}  // namespace minictk::formats
