#include "model/formats/documents.hpp"

#include "model/formats/records.hpp"

namespace minictk::formats {
namespace {

constexpr int newest_receipt_format = 3;

Json write_placed(const PlacedEntry& file) {
    auto json = write_entry(file.entry);
    if (file.layout_path != file.entry.path) json.set("wanted", file.layout_path.str());
    return json;
}

/// Returns the receipt's key for a list of files. Foreign files have a separate list, so that an older
/// minictk, which does not know about foreign files, leaves them alone.
const char* list_for(bool is_foreign) {
    return is_foreign ? "foreign_files" : "files";
}

Json write_component(const InstalledComponent& component) {
    auto json = write_artifact(component.artifact).set("release", write_release(component.artifact.release));
    for (const bool is_foreign : {false, true}) {
        auto files = component.files;
        std::erase_if(files, [&](const PlacedEntry& file) { return file.is_foreign != is_foreign; });
        if (!is_foreign || !files.empty()) json.set(list_for(is_foreign), Json::array(files, write_placed));
    }
    if (!component.exclude.empty()) json.set("exclude", component.exclude);
    return json;
}

InstalledComponent read_component(const JsonView& json) {
    InstalledComponent component{.artifact = read_artifact(json, read_release(json.at("release")))};
    component.exclude = json.strings_at("exclude");
    for (const bool is_foreign : {false, true}) {
        if (is_foreign && !json.find(list_for(true))) break;
        for (const auto& file : json.at(list_for(is_foreign)).items()) {
            auto entry = read_entry(file);
            auto layout_path = file.find("wanted") ? file.at("wanted").path() : entry.path;
            component.files.push_back({std::move(entry), std::move(layout_path), is_foreign});
        }
    }
    return component;
}

}  // namespace

std::string write_receipt(const Receipt& receipt) {
    return with_idle_targets(Json::object(), receipt.idle_targets)
        .set("format", newest_receipt_format)
        .set("layout", receipt.layout)
        .set("platform", receipt.platform.name)
        .set("cuda", receipt.cuda.label())
        .set("components", Json::array(receipt.components, write_component))
        .set("generated", Json::array(receipt.generated, write_entry))
        .dump();
}

Receipt read_receipt(std::string_view bytes, const std::string& origin) {
    const auto json = JsonView::parse(bytes, "the receipt " + origin,
                                      hint::run("replace the prefix with {}", "install VERSION --force"));
    json.require_format(newest_receipt_format);
    Receipt receipt{.platform = read_platform(json.at("platform")),
                    .cuda = json.at("cuda").version(),
                    .idle_targets = read_idle_targets(json),
                    .layout = json.find("layout") ? json.at("layout").count() : 0};
    for (const auto& component : json.at("components").items())
        receipt.components.push_back(read_component(component));
    for (const auto& entry : json.at("generated").items()) receipt.generated.push_back(read_entry(entry));
    return receipt;
}

std::string write_version_json(const Version& cuda, const InstalledComponents& components) {
    auto json = Json::object();
    for (const auto& component : components) {
        const auto& artifact = component.artifact;
        if (artifact.target || !artifact.parts.empty()) continue;
        json.set(artifact.name, Json::object().set("name", artifact.title).set("version", artifact.version));
    }
    return json.set("cuda", Json::object().set("name", "CUDA SDK").set("version", cuda.label())).dump();
}

}  // namespace minictk::formats
