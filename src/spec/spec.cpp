#include "spec/spec.hpp"

#include "base/errors.hpp"
#include "spec/names.hpp"
#include "spec/releases.hpp"

namespace minictk::spec {
namespace {

/// Reads an item such as `cudnn=9.14.0`.
void add_product(const Requirement& item, const formats::Pins& pins, Spec& spec) {
    const auto sides = split(item.text, "=@");
    if (sides.size() != 2 || lowercase(sides[0]) == cuda_product) {
        throw bad_usage(fmt::format("'{}' does not name another product and its version", item.text),
                        "write it as PRODUCT=VERSION, such as cudnn=9.14.0");
    }
    const auto product = product_name(sides[0]);
    const auto& first = spec.products.try_emplace(product, Requirement{sides[1], item.origin}).first->second;
    if (release_version(product, first.text, pins) != release_version(product, sides[1], pins))
        throw bad_usage(fmt::format("two versions of {} are named", product),
                        "name only one, since a toolkit holds one version of each product");
}

}  // namespace

Error Origin::locate(const Error& error) const {
    if (place.empty() || error.kind() != ErrorKind::usage) return error;
    return {error.kind(), place + ": " + error.what(), error.remedies()};
}

Spec parse(const Request& request, const formats::Pins& pins, const Origins& origins) {
    const auto origin_of = [&](const std::string& key, const std::string& item) {
        return origins ? origins(key, item) : Origin();
    };
    const auto each = [&](const std::string& key, const std::vector<std::string>& lists, auto split_list) {
        std::vector<Requirement> items;
        for (const auto& list : lists) {
            const auto origin = origin_of(key, list);
            origin.within([&] {
                for (const auto& text : split_list({list})) items.push_back({text, origin});
                require_few(items.size(), limits::list_items);
            });
        }
        return items;
    };
    Spec spec{.cuda = {request.version, origin_of("cuda", request.version)},
              .components = each("components", request.components, split_names),
              .targets = each("target-platforms", request.target_platforms, split_lists),
              .file_set = origin_of("files", "").within([&] { return file_set_named(request.files); }),
              .no_deps = request.no_deps};
    if (lowercase(trim(request.version)) == "auto") {
        spec.cuda.text = "auto";
    } else if (!request.version.empty()) {
        spec.cuda.origin.within([&] { release_version(cuda_product, request.version, pins); });
    }
    if (spec.components.empty() && !request.components.empty())
        throw origin_of("components", "")
            .locate(bad_usage("nothing to install: the list of components is empty",
                              "name a component, such as nvcc"));
    for (const auto& item : each("with", request.with, split_lists))
        item.origin.within([&] { add_product(item, pins, spec); });
    return spec;
}

std::vector<std::string> texts_of(const std::vector<Requirement>& requirements) {
    std::vector<std::string> texts;
    for (const auto& requirement : requirements) texts.push_back(requirement.text);
    return texts;
}

}  // namespace minictk::spec
