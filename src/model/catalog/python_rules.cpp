#include "model/catalog/python_rules.hpp"

#include "base/json/json.hpp"
#include "model/catalog/embedded.hpp"

namespace minictk {
namespace {

PythonRules::Package read_python_package(const JsonView& row) {
    const auto by_version = [&](const char* key) {
        std::map<Version, std::uint64_t> majors;
        if (!row.find(key)) return majors;
        for (const auto& [from, major] : row.at(key).members())
            majors[Version::parse(from).value()] = major.count();
        return majors;
    };
    return {.names = row.at("names").strings(),
            .title = row.find("title") ? row.string_at("title") : row.at("names").strings().front(),
            .modules = row.at("modules").strings(),
            .builds_with = row.strings_at("builds_with"),
            .opens = row.strings_at("opens"),
            .links = row.strings_at("links"),
            .cuda_from = by_version("cuda_from"),
            .cudnn_from = by_version("cudnn_from"),
            .finds_wheels = row.find("finds_wheels").has_value(),
            .uses_xla = row.find("uses_xla").has_value()};
}

PythonRules read_python_rules() {
    const auto json = JsonView::parse(embedded::python, "pins/python.json", "");
    json.require_format(1);
    PythonRules rules{.companions = json.at("companions").string_lists(),
                      .optional_files = json.at("optional_files").strings()};
    for (const auto& row : json.at("packages").items()) rules.packages.push_back(read_python_package(row));
    for (const auto& [major, names] : json.at("libraries").string_lists())
        rules.libraries[std::stoull(major)] = names;
    for (const auto& [torch, cuda] : json.at("torch_default_cuda").members())
        rules.torch_default_cuda[Version::parse(torch).value()] = Version::parse(cuda.string());
    for (const auto& row : json.at("torch_builds").items()) {
        for (const auto& gpu : row.at("gpus").items())
            rules.torch_builds[row.at("cuda").version()].push_back(gpu.count());
    }
    return rules;
}

}  // namespace

const PythonRules& python_rules() {
    static const PythonRules instance = read_python_rules();
    return instance;
}

}  // namespace minictk
