#include "detect/probe.hpp"

#include "base/sys/file.hpp"
#include "base/sys/folder.hpp"
#include "base/sys/machine.hpp"
#include "model/catalog/compatibility.hpp"
#include "spec/machine.hpp"

namespace minictk::detect {
namespace {

constexpr std::string_view wsl_folder = "/usr/lib/wsl/lib";

std::optional<Version> version_after(const std::string& output, std::string_view phrase) {
    const auto line = line_with(output, phrase);
    const auto words = split(line.substr(line.find(':') + 1), " |");
    return words.empty() ? std::nullopt : Version::parse(words[0]);
}

/// Asks nvidia-smi for the GPUs. If the driver is too old to report a GPU's compute capability, or answers
/// "[N/A]", the capability is looked up by the GPU's name.
std::vector<Gpu> gpus_from(const sys::Path& smi, const Variables& environment) {
    std::vector<Gpu> gpus;
    for (const char* query : {"--query-gpu=name,compute_cap", "--query-gpu=name"}) {
        if (!gpus.empty()) break;
        for (const auto& line :
             split(sys::run_captured(smi, {query, "--format=csv,noheader"}, environment).output, "\r\n")) {
            const auto comma = line.rfind(',');
            const auto number = Version::parse(trim(line.substr(comma + 1)));
            if (number && number->numbers().size() == 2) {
                gpus.push_back({number->number(0) * 10 + number->number(1),
                                comma == std::string::npos ? "" : line.substr(0, comma)});
            } else if (const auto known = spec::gpu_of_model(line.substr(0, comma))) {
                gpus.push_back(*known);
            }
        }
    }
    return gpus;
}

Machine from_nvidia_smi(const sys::Path& smi, const Variables& environment) {
    const auto [exit_code, output] = sys::run_captured(smi, {}, environment);
    // The banner has "CUDA Version: 13.0" or, from driver 610, "CUDA UMD Version: 13.3".
    for (const char* phrase : {"cuda version", "cuda umd version"}) {
        if (const auto cuda = version_after(output, phrase))
            return {cuda->first(2), gpus_from(smi, environment)};
    }
    // If libcuda is missing, the banner's CUDA version is "N/A", so it is derived from the driver's version.
    if (const auto driver = version_after(output, "driver version");
        exit_code == 0 && driver && driver->number(0) >= 300) {
        return {.cuda = spec::cuda_for_driver(*driver, Platform::named(sys::host_platform())),
                .gpus = gpus_from(smi, environment),
                .lacks_libcuda = true};
    }
    const auto lines = split(output, "\r\n");
    if (exit_code == 0 || !line_with(output, "no devices were found").empty()) return {};
    return {.failure = lines.empty() ? fmt::format("nvidia-smi gave exit code {}", exit_code)
                                     : std::string(trim(lines.front()))};
}

Machine from_libcuda(const Variables& environment) {
    std::vector<sys::Path> libraries;
    for (const auto& folder :
         split(fmt::format("{}:{}", sys::variable(environment, "LD_LIBRARY_PATH"), wsl_folder), ":"))
        libraries.push_back(sys::native(folder) / "libcuda.so.1");
    libraries.emplace_back("libcuda.so.1");  // wherever the loader finds it
    for (const auto& library : libraries) {
        if (library.has_parent_path() && !sys::is_present(library)) continue;
        const auto answer = sys::ask_libcuda(library);
        if (answer.empty()) continue;
        Machine machine{.cuda =
                            Version::parse(fmt::format("{}.{}", answer[0] / 1000, answer[0] % 1000 / 10))};
        for (std::size_t i = 1; i < answer.size(); ++i) machine.gpus.push_back({answer[i]});
        return machine;
    }
    return {};
}

/// Finds a Jetson's CUDA version from its release file, which starts like "# R35 (release), REVISION: 4.1". A
/// static minictk needs this, since it cannot load libcuda.
Machine from_jetson_release() {
    const sys::Path file = "/etc/nv_tegra_release";
    for (const auto& word : split(sys::status(file).is_file() ? sys::read_file(file, 1 << 16) : "", " ")) {
        if (compatibility().jetson_releases.contains(word))
            return {.cuda = compatibility().jetson_releases.at(word)};
    }
    return {};
}

}  // namespace

Machine find_machine(const Variables& environment) {
    auto smi = sys::find_program("nvidia-smi", environment);
    if (!smi) smi = sys::find_program(fmt::format("{}/nvidia-smi", wsl_folder), environment);
    auto machine = smi ? from_nvidia_smi(*smi, environment) : from_libcuda(environment);
    return machine.cuda || smi ? machine : from_jetson_release();
}

std::string line_with(const std::string& output, std::string_view phrase) {
    const auto at = lowercase(output).find(phrase);
    return at == std::string::npos ? "" : std::string(trim(output.substr(at, output.find('\n', at) - at)));
}

}  // namespace minictk::detect
