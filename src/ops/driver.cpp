#include "ops/driver.hpp"

#include "choose/releases.hpp"
#include "ops/api.hpp"
#include "sys/process.hpp"
#include "text/text.hpp"

namespace minictk::ops {

Driver find_driver(const Variables& environment) {
    const auto smi = sys::find_program("nvidia-smi", environment);
    if (!smi) return {};
    const auto [exit_code, output] = sys::run_captured(*smi, {}, environment);
    // The banner has "CUDA Version: 13.0" or, from driver 610, "CUDA UMD Version: 13.3".
    for (const char* phrase : {"cuda version", "cuda umd version"}) {
        const auto line = line_with(output, phrase);
        const auto words = split(line.substr(line.find(':') + 1), " |");
        if (const auto version = words.empty() ? std::nullopt : Version::parse(words[0]))
            return {.cuda = version};
    }
    const auto lines = split(output, "\r\n");
    if (exit_code == 0 || !line_with(output, "no devices were found").empty()) return {};
    return {.failure = lines.empty() ? fmt::format("nvidia-smi gave exit code {}", exit_code)
                                     : std::string(trim(lines.front()))};
}

std::string line_with(const std::string& output, std::string_view phrase) {
    const auto at = lowercase(output).find(phrase);
    return at == std::string::npos ? "" : std::string(trim(output.substr(at, output.find('\n', at) - at)));
}

}  // namespace minictk::ops

std::string minictk::release_for_driver(const Variables& variables, const Settings& settings) {
    const auto [supported, failure] = ops::find_driver(variables);
    if (!supported) {
        throw Error(ErrorKind::usage,
                    "the version 'auto' follows this machine's NVIDIA driver, but " +
                        (failure.empty() ? "none was found" : "that does not work: " + failure),
                    "name a version, such as 12.8 or latest; building needs no driver");
    }
    const auto pins = ops::in_session(settings, {}, [](ops::Session& session) { return session.all_pins(); });
    auto versions = choose::pinned_versions(cuda_product, pins);
    const auto series = [](const Version& version) {
        return std::pair(version.number(0), version.number(1));
    };
    std::erase_if(versions, [&, newest = series(*supported)](const Version& version) {
        return series(version) > newest;
    });
    if (!versions.empty()) return versions.back().label();
    throw Error(ErrorKind::usage,
                fmt::format("the driver supports CUDA {}, which is older than every pinned release",
                            supported->label()),
                "upgrade the driver, or name a version");
}
