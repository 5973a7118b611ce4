#include "model/formats/documents.hpp"

#include <algorithm>

#include "base/json/json.hpp"
#include "base/sha256.hpp"
#include "base/text/text.hpp"
#include "model/catalog/catalog.hpp"

namespace minictk::formats {
namespace {

constexpr std::string_view toolkit_reference = "toolkit:cuda";

Json property(std::string_view name, std::string_view value) {
    return Json::object().set("name", fmt::format("minictk:{}", name)).set("value", value);
}

/// Returns the CPE name under which vulnerability databases list the release.
std::string toolkit_cpe(const Version& release) {
    return fmt::format("cpe:2.3:a:nvidia:cuda_toolkit:{}:*:*:*:*:*:*:*", release.label());
}

/// Returns a UUID derived from the document's content. It is of version 8, which RFC 9562 reserves for custom
/// uses.
std::string serial_number(std::string_view document) {
    auto digest = hash::sha256(document);
    digest.bytes[6] = static_cast<unsigned char>((digest.bytes[6] & 0x0FU) | 0x80U);
    digest.bytes[8] = static_cast<unsigned char>((digest.bytes[8] & 0x3FU) | 0x80U);
    auto text = digest.hex().substr(0, 32);
    for (const std::size_t dash : {8U, 13U, 18U, 23U}) text.insert(dash, 1, '-');
    return "urn:uuid:" + text;
}

Json describe(const InstalledComponent& component) {
    const auto& artifact = component.artifact;
    auto properties = Json::array();
    properties.push(property("product", artifact.release.product))
        .push(property("release", artifact.release.version.label()))
        .push(property("manifest_sha256", artifact.release.manifest.hex()))
        .push(property("relative_path", artifact.path.str()));
    if (artifact.target) properties.push(property("target_platform", artifact.target->name));
    if (artifact.file_set != FileSet::all) properties.push(property("file_set", name_of(artifact.file_set)));
    auto json =
        Json::object()
            .set("type", "library")
            .set("bom-ref", artifact.label())
            .set("name", artifact.name)
            .set("version", artifact.version)
            .set("description", artifact.title)
            .set("supplier", Json::object().set("name", "NVIDIA"))
            .set("hashes", Json::array().push(
                               Json::object().set("alg", "SHA-256").set("content", artifact.sha256.hex())))
            .set("properties", std::move(properties));
    if (is_identifier(artifact.version)) {
        json.set("purl", replace_all(fmt::format("pkg:generic/nvidia/{}@{}", artifact.name, artifact.version),
                                     "+", "%2B"));
    }
    // Each component gets its own CPE, since scanners read only the components, and the components of one
    // toolkit can come from several releases.
    if (artifact.release.product == cuda_product) json.set("cpe", toolkit_cpe(artifact.release.version));
    if (!artifact.license.empty()) {
        json.set("licenses", Json::array().push(Json::object().set(
                                 "license", Json::object().set("name", artifact.license))));
    }
    return json;
}

Json dependencies(const Receipt& receipt) {
    auto json = Json::array();
    std::vector<std::string> all;
    std::map<ComponentId, std::string> labels;
    for (const auto& component : receipt.components)
        labels[component_id(component.artifact)] = component.artifact.label();
    for (const auto& [artifact, exclude, files] : receipt.components) {
        std::vector<std::string> present;
        for (const auto& need : artifact.needs) {
            const auto found = labels.find({need, component_id(artifact).second});
            if (found != labels.end()) present.push_back(found->second);
        }
        std::ranges::sort(present);
        json.push(Json::object().set("ref", artifact.label()).set("dependsOn", present));
        all.push_back(artifact.label());
    }
    json.push(Json::object().set("ref", toolkit_reference).set("dependsOn", all));
    return json;
}

}  // namespace

std::string write_sbom(const Receipt& receipt) {
    auto tool =
        Json::object().set("type", "application").set("name", "minictk").set("version", MINICTK_VERSION);
    auto toolkit = Json::object()
                       .set("type", "framework")
                       .set("bom-ref", toolkit_reference)
                       .set("name", "CUDA Toolkit")
                       .set("version", receipt.cuda.label())
                       .set("cpe", toolkit_cpe(receipt.cuda))
                       .set("properties", Json::array().push(property("platform", receipt.platform.name)));
    auto json =
        Json::object()
            .set("bomFormat", "CycloneDX")
            .set("specVersion", "1.6")
            .set("version", 1)
            .set("metadata",
                 Json::object()
                     .set("tools", Json::object().set("components", Json::array().push(std::move(tool))))
                     .set("component", std::move(toolkit)))
            .set("components", Json::array(receipt.components, describe))
            .set("dependencies", dependencies(receipt));
    return json.set("serialNumber", serial_number(json.dump())).dump();
}

}  // namespace minictk::formats
