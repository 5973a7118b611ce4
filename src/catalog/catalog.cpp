#include "catalog/catalog.hpp"

#include "catalog/embedded.hpp"
#include "json/json.hpp"

namespace minictk {
namespace {

Catalog read_catalog() {
    Catalog result;
    const auto cuda = JsonView::parse(embedded::components, "pins/components.json", "");
    cuda.require_format(1);
    result.groups = cuda.at("groups").string_lists();
    result.needs = cuda.at("needs").string_lists();
    result.uses = cuda.at("uses").string_lists();
    result.at_run_time = cuda.at("at_run_time").string_lists();
    result.for_a_target = cuda.at("for_a_target").string_lists();
    for (const auto& [name, part] : cuda.at("parts").members())
        result.parts[name] = {.whole = part.at("of").string(), .files = part.at("files").strings()};
    for (const auto& [name, other] : cuda.at("renamed").members()) result.renamed[name] = other.string();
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

    const auto names = JsonView::parse(embedded::names, "pins/names.json", "");
    names.require_format(1);
    for (const auto& [name, other] : names.at("aliases").members()) result.aliases[name] = other.string();
    result.prefixes = names.at("prefixes").strings();
    result.suffixes = names.at("suffixes").strings();
    result.files = names.at("files").string_lists();
    result.product_files = names.at("product_files").string_lists();
    result.platform_names = names.at("platforms").string_lists();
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

}  // namespace minictk
