#include "model/platform.hpp"

#include <fmt/core.h>

#include <array>

#include "minictk/error.hpp"
#include "text/text.hpp"

namespace minictk {

std::span<const Platform> Platform::all() {
    static constexpr std::array<Platform, 6> platforms{{
        {"linux-64", "linux-x86_64"},
        {"linux-aarch64", "linux-sbsa"},
        {"win-64", "windows-x86_64"},
        {"win-arm64", "windows-arm64"},
        {"linux-tegra", "linux-aarch64"},
        {"linux-ppc64le", "linux-ppc64le"},
    }};
    return platforms;
}

std::optional<Platform> Platform::find(std::string_view text) {
    const auto wanted = lowercase(trim(text));
    for (const auto spelling : {&Platform::name, &Platform::key}) {
        for (const auto& platform : all()) {
            if (platform.*spelling == wanted) return platform;
        }
    }
    return std::nullopt;
}

Platform Platform::named(std::string_view text) {
    if (const auto platform = find(text)) return *platform;
    std::vector<std::string> names;
    for (const auto& platform : all()) names.emplace_back(platform.name);
    throw Error(ErrorKind::usage, fmt::format("unsupported host-platform '{}'", text),
                "choose one of " + join(names, ", "));
}

}  // namespace minictk
