#include "model/formats/manifest.hpp"

#include <algorithm>

#include "base/text/text.hpp"
#include "model/formats/records.hpp"

namespace minictk::formats {

Manifest::Manifest(Release release, std::string bytes, const std::string& origin)
    : release_(std::move(release)),
      bytes_(std::move(bytes)),
      root_(JsonView::parse(bytes_, "the manifest " + origin,
                            "check that this source holds NVIDIA's redistrib files")) {
    if (components().empty()) root_.fail("lists no components");
}

RelativePath Manifest::file_name(const Version& version) {
    return RelativePath(fmt::format("redistrib_{}.json", version.label()));
}

std::string Manifest::release_date() const {
    return root_.string_at("release_date");
}

std::vector<std::string> Manifest::components() const {
    std::vector<std::string> names;
    for (const auto& [name, value] : root_.members()) {
        if (value.is_object()) names.push_back(name);
    }
    return names;
}

std::optional<JsonView> Manifest::record(std::string_view component, Platform platform) const {
    const auto entry = root_.find(component);
    if (!entry) return std::nullopt;
    auto own = entry->find(platform.key);
    return own || platform.is_windows() ? own : entry->find("linux-all");
}

bool Manifest::has(std::string_view component, Platform platform) const {
    return record(component, platform).has_value();
}

std::vector<std::string> Manifest::platforms() const {
    std::vector<std::string> names;
    const auto all = components();
    for (const auto& platform : Platform::all()) {
        const auto is_built = [&](const std::string& name) {
            return root_.at(name).find(platform.key).has_value();
        };
        if (std::ranges::any_of(all, is_built)) names.emplace_back(platform.name);
    }
    return names;
}

std::vector<Artifact> Manifest::builds(const std::string& component, Platform platform) const {
    const auto found = record(component, platform);
    if (!found) return {};
    const auto entry = root_.at(component);
    if (!is_identifier(component)) entry.fail("is not a usable component name");

    std::vector<Artifact> result;
    const auto add = [&](const JsonView& archive, const std::string& variant) {
        Artifact artifact{.release = release_,
                          .name = component,
                          .title = entry.string_at("name"),
                          .version = entry.string_at("version"),
                          .license = entry.string_at("license"),
                          .variant = variant};
        read_archive_fields(archive, artifact);
        result.push_back(std::move(artifact));
    };
    for (const auto& [key, value] : found->members()) {
        if (key.starts_with("cuda") && value.is_object()) add(value, key);
    }
    if (result.empty() || found->find("relative_path")) add(*found, "");
    return result;
}

}  // namespace minictk::formats
