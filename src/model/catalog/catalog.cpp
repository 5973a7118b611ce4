#include "model/catalog/catalog.hpp"

#include "base/json/json.hpp"
#include "base/text/text.hpp"
#include "model/catalog/embedded.hpp"

namespace minictk {
namespace {

Catalog::Product read_product(const JsonView& json) {
    Catalog::Product product{.defaults = json.at("default").strings(),
                             .needs = json.at("needs").strings(),
                             .has_own_library_numbers = json.find("own_library_numbers").has_value()};
    product.others = json.strings_at("others");
    if (const auto in_place = json.find("in_place")) product.in_place = in_place->string_lists();
    for (const auto& link : json.find("links") ? json.at("links").items() : std::vector<JsonView>())
        product.links.push_back({link.string_at("with"), link.string_at("for"),
                                 Version::parse(link.string_at("from")),
                                 Version::parse(link.string_at("before"))});
    return product;
}

/// Returns the cells of each row whose first cell is `key`, ignoring case. `lowered` is `table` in lower
/// case. The tables are searched as text, not parsed, since most runs need none of their rows.
std::vector<std::vector<std::string>> rows_of(std::string_view table, const std::string& lowered,
                                              std::string_view key) {
    std::vector<std::vector<std::string>> rows;
    const auto start = '\n' + lowercase(key) + '\t';
    for (auto at = lowered.find(start); at != std::string::npos; at = lowered.find(start, at + 1))
        rows.push_back(split(table.substr(at + 1, table.find('\n', at + 1) - at - 1), "\t\r"));
    return rows;
}

Catalog read_catalog() {
    Catalog result;
    const auto cuda = JsonView::parse(embedded::components, "pins/components.json", "");
    cuda.require_format(1);
    result.groups = cuda.at("groups").string_lists();
    result.needs = cuda.at("needs").string_lists();
    result.uses = cuda.at("uses").string_lists();
    result.opens = cuda.at("opens").string_lists();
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
    for (const auto& [name, product] : others.at("products").members())
        result.products[name] = read_product(product);

    const auto names = JsonView::parse(embedded::names, "pins/names.json", "");
    names.require_format(1);
    for (const auto& [name, other] : names.at("aliases").members()) result.aliases[name] = other.string();
    result.prefixes = names.at("prefixes").strings();
    result.suffixes = names.at("suffixes").strings();
    result.without_files = names.at("without_files").strings();
    result.cmake_targets = names.at("cmake_targets").string_lists();
    result.cmake_targets_of_old_releases = names.at("cmake_targets_of_old_releases").strings();
    result.messages = names.at("messages").strings();
    result.prose = names.at("prose").strings();
    result.means_nvcc = names.at("means_nvcc").strings();
    for (const auto& row : names.at("causes").items())
        result.causes.push_back(
            {row.at("phrases").strings(), row.string_at("cause"), row.string_at("remedy")});
    result.library_series = names.at("library_series").strings();
    result.driver_names = names.at("driver").strings();
    result.files = names.at("files").string_lists();
    for (const auto& row : names.at("elsewhere").items())
        result.elsewhere.push_back(
            {row.string_at("title"), row.at("names").strings(), row.string_at("remedy")});
    result.product_files = names.at("product_files").string_lists();
    result.platform_names = names.at("platforms").string_lists();
    return result;
}

}  // namespace

const Catalog::Elsewhere* Catalog::find_elsewhere(std::string_view name) const {
    const auto file = lowercase(name.substr(name.rfind('/') + 1));
    for (const auto& product : elsewhere) {
        if (any_glob_matches(product.names, file)) return &product;
    }
    return nullptr;
}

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

std::vector<KnownFile> known_files(std::string_view name) {
    static const auto lowered = lowercase(embedded::files);
    std::vector<KnownFile> files;
    for (const auto& row : rows_of(embedded::files, lowered, name)) {
        files.push_back({row.at(0), row.at(1), Version::parse(row.at(2)).value(),
                         Version::parse(row.at(3)).value(), Version::parse(row.at(4)),
                         split(row.size() > 5 ? row[5] : "", " ")});
    }
    for (const auto& [component, names] : catalog().files) {
        for (const auto& own : names) {
            if (lowercase(own) == lowercase(name)) files.push_back({.name = own, .component = component});
        }
    }
    return files;
}

Version newest_with_known_files() {
    return known_files("cuda_runtime.h").at(0).last;
}

std::vector<KnownVersion> known_versions(const std::string& component) {
    static const auto lowered = lowercase(embedded::versions);
    std::vector<KnownVersion> versions;
    for (const auto& row : rows_of(embedded::versions, lowered, component)) {
        if (const auto version = Version::parse(row.at(1)))
            versions.push_back({*version, split(row.at(2), " ")});
    }
    return versions;
}

}  // namespace minictk
