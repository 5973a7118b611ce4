#include "probe/probe.hpp"

#include "text/text.hpp"

namespace minictk::probe {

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

}  // namespace minictk::probe
