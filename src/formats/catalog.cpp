#include "formats/catalog.hpp"

#include "formats/embedded.hpp"
#include "json/json.hpp"

namespace minictk::formats {
namespace {

Catalog read_catalog() {
    Catalog result;
    const auto cuda = JsonView::parse(embedded::components, "pins/components.json", "");
    cuda.require_format(1);
    for (const auto& [name, list] : cuda.at("groups").members()) result.groups[name] = list.strings();
    for (const auto& [name, list] : cuda.at("needs").members()) result.needs[name] = list.strings();
    for (const auto& [name, other] : cuda.at("renamed").members()) result.renamed[name] = other.string();
    for (const auto& [name, other] : cuda.at("aliases").members()) result.aliases[name] = other.string();
    result.toolkit = cuda.at("toolkit").strings();
    result.tools = cuda.at("tools").strings();
    result.version_from = cuda.at("version_from").strings();
    result.driver = cuda.at("driver").strings();

    const auto others = JsonView::parse(embedded::products, "pins/products.json", "");
    others.require_format(1);
    for (const auto& [major, day] : others.at("cuda_majors").members())
        result.cuda_majors[std::stoull(major)] = day.string();
    for (const auto& [name, product] : others.at("products").members()) {
        result.products[name] = {.defaults = product.at("default").strings(),
                                 .needs = product.at("needs").strings()};
    }
    return result;
}

}  // namespace

std::string Catalog::identity(const std::string& key) const {
    const auto old = renamed.find(key);
    return old != renamed.end() ? old->second : key;
}

const Catalog& catalog() {
    static const Catalog instance = read_catalog();
    return instance;
}

ComponentId component_id(const Artifact& artifact) {
    return {catalog().identity(artifact.name), artifact.target ? artifact.target->name : ""};
}

}  // namespace minictk::formats
