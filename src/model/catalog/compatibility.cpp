#include "model/catalog/compatibility.hpp"

#include "base/json/json.hpp"
#include "model/catalog/embedded.hpp"

namespace minictk {
namespace {

Compatibility read_compatibility() {
    const auto json = JsonView::parse(embedded::compatibility, "pins/compatibility.json", "");
    json.require_format(1);
    Compatibility result{.reads_nvcc_ccbin_from = json.at("reads_nvcc_ccbin_from").version()};
    for (const auto& row : json.at("series").items()) {
        Compatibility::Series series{.cuda = row.at("cuda").version(), .newest_gcc = row.at("gcc").count()};
        if (const auto driver = row.find("linux_driver")) series.linux_driver = driver->version();
        if (const auto driver = row.find("windows_driver")) series.windows_driver = driver->version();
        if (const auto gpus = row.find("gpus")) {
            for (const auto& gpu : gpus->items()) series.gpus.push_back(gpu.count());
        } else {
            series.gpus = result.series.back().gpus;
        }
        result.series.push_back(series);
    }
    result.oldest_gcc = json.at("oldest_compilers").at("gcc").count();
    result.oldest_clang = json.at("oldest_compilers").at("clang").count();
    for (const auto& [suffix, first] : json.at("gpu_suffixes").members())
        result.gpu_suffixes[suffix] = {first.at("gpu").count(), first.at("cuda").version()};
    result.gpu_names = json.at("gpu_names").string_lists();
    result.python_packages = json.at("python_packages").string_lists();
    for (const auto& [release, gpu] : json.at("cudnn_gpus").members())
        result.cudnn_gpus[Version::parse(release).value()] = gpu.count();
    for (const auto& [release, cuda] : json.at("jetson_releases").members())
        result.jetson_releases[release] = cuda.version();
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
