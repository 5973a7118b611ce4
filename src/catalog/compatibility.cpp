#include "catalog/compatibility.hpp"

#include "catalog/embedded.hpp"
#include "json/json.hpp"

namespace minictk {
namespace {

Compatibility read_compatibility() {
    const auto json = JsonView::parse(embedded::compatibility, "pins/compatibility.json", "");
    json.require_format(1);
    Compatibility result{.reads_nvcc_ccbin_from = json.at("reads_nvcc_ccbin_from").version()};
    for (const auto& row : json.at("series").items())
        result.series.push_back({.cuda = row.at("cuda").version(), .newest_gcc = row.at("gcc").count()});
    for (const auto& [function, release] : json.at("glibc_clashes").members())
        result.glibc_clashes[function] = release.version();
    for (const auto& [id, command] : json.at("gcc_packages").members())
        result.gcc_packages[id] = command.string();
    return result;
}

}  // namespace

const Compatibility& compatibility() {
    static const Compatibility instance = read_compatibility();
    return instance;
}

}  // namespace minictk
