#include "cli/output/text.hpp"

#include "base/text/text.hpp"

namespace minictk::cli {

Json extent_fields(const Component& component) {
    auto json = Json::object();
    if (!component.parts.empty()) json.set("parts", component.parts);
    if (!component.target_platform.empty()) json.set("target_platform", component.target_platform);
    if (component.file_set != "all") json.set("file_set", component.file_set);
    return json;
}

Json archive_fields(const Component& component) {
    auto json = extent_fields(component)
                    .set("name", component.name)
                    .set("title", component.title)
                    .set("version", component.version)
                    .set("license", component.license)
                    .set("relative_path", component.relative_path)
                    .set("sha256", component.sha256)
                    .set("size", component.size);
    if (!component.variant.empty()) json.set("variant", component.variant);
    if (component.cuda_major != 0) json.set("cuda_major", component.cuda_major);
    if (!component.needs.empty()) json.set("needs", component.needs);
    if (!component.contents_sha256.empty()) json.set("contents_sha256", component.contents_sha256);
    return json;
}

std::string name_of(const Component& component) {
    return component.target_platform.empty() ? component.name
                                             : component.name + " for " + component.target_platform;
}

std::string label_of(const Component& component) {
    auto only = component.parts;
    if (component.file_set != "all") only.push_back(component.file_set + " files");
    return name_of(component) + (only.empty() ? "" : fmt::format(" (only {})", join(only, ", ")));
}

}  // namespace minictk::cli
