#include "model/formats/records.hpp"

#include <algorithm>

#include "base/text/text.hpp"
#include "model/catalog/catalog.hpp"

namespace minictk::formats {

Json write_release(const Release& release) {
    return Json::object()
        .set("product", release.product)
        .set("version", release.version.label())
        .set("manifest_sha256", release.manifest.hex());
}

Release read_release(const JsonView& json) {
    return {.product = json.at("product").identifier(),
            .version = json.at("version").version(),
            .manifest = json.at("manifest_sha256").digest()};
}

Json write_artifact(const Artifact& artifact) {
    auto json = Json::object()
                    .set("name", artifact.name)
                    .set("title", artifact.title)
                    .set("version", artifact.version)
                    .set("license", artifact.license)
                    .set("relative_path", artifact.path.str())
                    .set("sha256", artifact.sha256.hex())
                    .set("size", artifact.size);
    if (!artifact.variant.empty()) json.set("variant", artifact.variant);
    if (artifact.cuda_major != 0) json.set("cuda_major", artifact.cuda_major);
    if (!artifact.needs.empty()) json.set("needs", artifact.needs);
    if (!artifact.parts.empty()) json.set("parts", artifact.parts);
    if (!artifact.named_files.empty()) json.set("named_files", artifact.named_files);
    if (!artifact.extra_files.empty()) json.set("extra_files", artifact.extra_files);
    if (!artifact.optional_for.empty()) json.set("optional_for", artifact.optional_for);
    if (artifact.target) json.set("target_platform", artifact.target->name);
    if (artifact.file_set != FileSet::all) json.set("file_set", name_of(artifact.file_set));
    if (artifact.contents) json.set("contents_sha256", artifact.contents->hex());
    if (artifact.pack)
        json.set("pack_sha256", artifact.pack->sha256.hex()).set("pack_size", artifact.pack->size);
    return json;
}

Artifact read_artifact(const JsonView& json, Release release) {
    Artifact artifact{.release = std::move(release),
                      .name = json.at("name").identifier(),
                      .title = json.string_at("title"),
                      .version = json.string_at("version"),
                      .license = json.string_at("license"),
                      .variant = json.string_at("variant")};
    read_archive_fields(json, artifact);
    if (const auto major = json.find("cuda_major")) artifact.cuda_major = major->count();
    artifact.needs = json.strings_at("needs");
    if (const auto contents = json.find("contents_sha256")) artifact.contents = contents->digest();
    if (const auto pack = json.find("pack_sha256")) {
        artifact.pack = {.sha256 = pack->digest(), .size = json.at("pack_size").count()};
        if (artifact.pack->size > limits::pack_index_bytes)
            json.at("pack_size").fail("is too large for an index");
    }
    if (const auto parts = json.find("parts")) {
        for (const auto& part : parts->items()) {
            if (!catalog().parts.contains(part.string())) part.fail("is not a part that minictk knows");
            artifact.parts.push_back(part.string());
        }
    }
    artifact.named_files = json.strings_at("named_files");
    artifact.extra_files = json.strings_at("extra_files");
    artifact.optional_for = json.strings_at("optional_for");
    if (const auto target = json.find("target_platform")) artifact.target = read_platform(*target);
    if (const auto name = json.find("file_set")) {
        const auto set = find_file_set(name->string());
        if (!set) name->fail("must be all, build or runtime");
        artifact.file_set = *set;
    }
    return artifact;
}

void read_archive_fields(const JsonView& json, Artifact& artifact) {
    const auto path = json.at("relative_path");
    artifact.path = path.path();
    if (artifact.path.str().find(':') != std::string::npos)
        path.fail("must be a path on the same server, with no ':'", ErrorKind::check);
    artifact.sha256 = json.at("sha256").digest();
    artifact.size = json.at("size").count();
    if (artifact.size > limits::archive_bytes) {
        json.at("size").fail(
            fmt::format("is above the archive size limit of {} GiB", limits::archive_bytes / limits::gib));
    }
}

Json write_entry(const Entry& entry) {
    auto json = Json::object().set("path", entry.path.str());
    if (entry.is_link()) json.set("link", entry.target);
    if (entry.is_folder()) json.set("folder", true);
    if (entry.is_file())
        json.set("sha256", entry.sha256.hex()).set("size", entry.size).set("mtime", entry.mtime);
    if (entry.executable) json.set("executable", true);
    return json;
}

Entry read_entry(const JsonView& json) {
    Entry entry{.path = json.at("path").path()};
    if (const auto link = json.find("link")) {
        entry.type = Entry::Type::link;
        entry.target = link->string();
        if (entry.target.empty() || !is_plain_text(entry.target)) link->fail("must be a path");
    } else if (json.find("folder")) {
        entry.type = Entry::Type::folder;
    } else {
        entry.sha256 = json.at("sha256").digest();
        entry.size = json.at("size").count();
        entry.mtime = json.at("mtime").integer();
        if (const auto executable = json.find("executable")) entry.executable = executable->boolean();
    }
    return entry;
}

Platform read_platform(const JsonView& json) {
    const auto platform = Platform::find(json.string());
    if (!platform) json.fail("is not a platform that minictk knows");
    return *platform;
}

Json with_idle_targets(Json json, const std::vector<Platform>& targets) {
    if (!targets.empty())
        json.set("idle_targets", Json::array(targets, [](Platform target) { return target.name; }));
    return json;
}

std::vector<Platform> read_idle_targets(const JsonView& json) {
    std::vector<Platform> targets;
    if (const auto list = json.find("idle_targets"))
        std::ranges::transform(list->items(), std::back_inserter(targets), read_platform);
    return targets;
}

}  // namespace minictk::formats
