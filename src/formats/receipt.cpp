#include "formats/receipt.hpp"

#include "formats/records.hpp"
#include "model/text.hpp"

namespace minictk::formats {
namespace {

constexpr int receipt_format = 1;

Json write_placed(const PlacedEntry& file) {
    auto json = write_entry(file.entry);
    if (file.wanted != file.entry.path) json.set("wanted", file.wanted.str());
    return json;
}

Json write_component(const InstalledComponent& component) {
    auto json = write_artifact(component.artifact)
                    .set("release", write_release(component.artifact.release))
                    .set("files", Json::array(component.files, write_placed));
    if (!component.exclude.empty()) json.set("exclude", component.exclude);
    return json;
}

InstalledComponent read_component(const JsonView& json) {
    InstalledComponent component{read_artifact(json, read_release(json.at("release")))};
    if (const auto exclude = json.find("exclude")) component.exclude = exclude->strings();
    for (const auto& file : json.at("files").items()) {
        auto entry = read_entry(file);
        const auto wanted = file.find("wanted");
        auto path = wanted ? wanted->path() : entry.path;
        component.files.push_back({std::move(entry), std::move(path)});
    }
    return component;
}

}  // namespace

std::string write_receipt(const Receipt& receipt) {
    return Json::object()
        .set("format", receipt_format)
        .set("platform", receipt.platform.name)
        .set("cuda", receipt.cuda.label())
        .set("components", Json::array(receipt.components, write_component))
        .set("generated", Json::array(receipt.generated, write_entry))
        .dump();
}

Receipt read_receipt(std::string_view bytes, const std::string& origin) {
    const auto json =
        JsonView::parse(bytes, "the receipt " + origin, "install again with --force to replace the prefix");
    json.require_format(receipt_format);
    Receipt receipt{read_platform(json.at("platform")), json.at("cuda").version()};
    for (const auto& component : json.at("components").items())
        receipt.components.push_back(read_component(component));
    for (const auto& entry : json.at("generated").items()) receipt.generated.push_back(read_entry(entry));
    return receipt;
}

std::string write_version_json(const Receipt& receipt) {
    auto json = Json::object();
    for (const auto& component : receipt.components) {
        const auto& artifact = component.artifact;
        json.set(artifact.name, Json::object().set("name", artifact.title).set("version", artifact.version));
    }
    return json.set("cuda", Json::object().set("name", "CUDA SDK").set("version", receipt.cuda.label()))
        .dump();
}

}  // namespace minictk::formats
