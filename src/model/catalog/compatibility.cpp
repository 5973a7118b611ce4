#include "model/catalog/compatibility.hpp"

#include "base/json/json.hpp"
#include "model/catalog/embedded.hpp"

namespace minictk {
namespace {

std::vector<std::uint64_t> counts_in(const JsonView& list) {
    std::vector<std::uint64_t> counts;
    for (const auto& item : list.items()) counts.push_back(item.count());
    return counts;
}

Compatibility::Limit read_limit(const JsonView& row) {
    const auto count = [&](const char* key) { return row.find(key) ? row.at(key).count() : 0; };
    return {.from = row.at("from").version(),
            .before = Version::parse(row.string_at("before")),
            .oldest_gpu = count("oldest_gpu"),
            .cuda_major = count("cuda"),
            .linux_driver = Version::parse(row.string_at("linux_driver"))};
}

Compatibility read_compatibility() {
    const auto json = JsonView::parse(embedded::compatibility, "pins/compatibility.json", "");
    json.require_format(1);
    Compatibility result{.reads_nvcc_ccbin_from = json.at("reads_nvcc_ccbin_from").version()};
    for (const auto& row : json.at("series").items()) {
        result.series.push_back(
            {.cuda = row.at("cuda").version(),
             .newest_gcc = row.at("gcc").count(),
             .newest_msvc = Version::parse(row.string_at("msvc")),
             .linux_driver = Version::parse(row.string_at("linux_driver")),
             .windows_driver = Version::parse(row.string_at("windows_driver")),
             .gpus = row.find("gpus") ? counts_in(row.at("gpus")) : result.series.back().gpus});
    }
    result.oldest_gcc = json.at("oldest_compilers").at("gcc").count();
    result.oldest_clang = json.at("oldest_compilers").at("clang").count();
    for (const auto& [suffix, first] : json.at("gpu_suffixes").members())
        result.gpu_suffixes[suffix] = {first.at("gpu").count(), first.at("cuda").version()};
    for (const std::string key : {"data_centre_gpus", "other_gpus"}) {
        for (const auto& [capability, names] : json.at(key).string_lists()) {
            for (const auto& name : names)
                result.gpu_models[name] = {std::stoull(capability), key != "other_gpus"};
        }
    }
    result.gpu_name_extras = json.at("gpu_name_extras").strings();
    for (const auto& [release, gpus] : json.at("miscompiles").members())
        result.miscompiles[release] = counts_in(gpus);
    result.forward_compatibility_in = json.at("forward_compatibility_in").strings();
    for (const auto& [product, rows] : json.at("product_limits").members()) {
        for (const auto& row : rows.items()) result.product_limits[product].push_back(read_limit(row));
    }
    for (const auto& [release, cuda] : json.at("jetson_releases").members())
        result.jetson_releases[release] = cuda.version();
    for (const auto& [function, release] : json.at("glibc_clashes").members())
        result.glibc_clashes[function] = release.version();
    for (const auto& [msvc, name] : json.at("visual_studio").members())
        result.visual_studio[msvc] = name.string();
    for (const auto& row : json.at("gcc_packages").items())
        result.gcc_packages.push_back(
            {row.at("systems").strings(), row.string_at("command"), counts_in(row.at("gcc"))});
    return result;
}

}  // namespace

const Compatibility& compatibility() {
    static const Compatibility instance = read_compatibility();
    return instance;
}

}  // namespace minictk
