#include "model/platform.hpp"

#include <array>

#include "base/text/text.hpp"

namespace minictk {

std::span<const Platform> Platform::all() {
    static constexpr std::array<Platform, 6> platforms{{
        {.name = "linux-64", .key = "linux-x86_64"},
        {.name = "linux-aarch64", .key = "linux-sbsa"},
        {.name = "win-64", .key = "windows-x86_64"},
        {.name = "win-arm64", .key = "windows-arm64"},
        {.name = "linux-tegra", .key = "linux-aarch64"},
        {.name = "linux-ppc64le", .key = "linux-ppc64le"},
    }};
    return platforms;
}

std::optional<Platform> Platform::find(std::string_view text) {
    const auto lowered = lowercase(trim(text));
    for (const auto spelling : {&Platform::name, &Platform::key}) {
        for (const auto& platform : all()) {
            if (platform.*spelling == lowered) return platform;
        }
    }
    return std::nullopt;
}

Platform Platform::named(std::string_view text) {
    if (const auto platform = find(text)) return *platform;
    std::vector<std::string> names;
    for (const auto& platform : all()) names.emplace_back(platform.name);
    throw bad_usage(fmt::format("unsupported host-platform '{}'", text),
                    "choose one of " + join(names, ", "));
}

}  // namespace minictk
