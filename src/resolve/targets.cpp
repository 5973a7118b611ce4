#include "resolve/components.hpp"

#include <algorithm>

#include "base/text/text.hpp"
#include "model/catalog/layout_rules.hpp"
#include "spec/names.hpp"

namespace minictk::resolve {

std::vector<Platform> targets_of(Platform host, const std::vector<Platform>& hosts,
                                 const std::vector<spec::Requirement>& names) {
    const auto& possible = layout_rules(host).builds_for;
    std::vector<Platform> targets;
    for (const auto& name : names) {
        const auto target = name.origin.within([&] { return spec::platform_named(name.text, host.name); });
        const auto builds_for_it = [&](Platform other) {
            return other == target || is_among(target.name, layout_rules(other).builds_for);
        };
        if (std::ranges::none_of(hosts, builds_for_it)) {
            throw name.origin.locate(bad_usage(
                fmt::format("a {} toolkit cannot build for {}: {}", host.name, target.name,
                            host.is_windows() != target.is_windows()
                                ? "nvcc builds only for the operating system that it runs on"
                                : "NVIDIA has no cross toolkit for that pair"),
                ("choose among its targets: " + (possible.empty() ? "none" : join(possible, " and "))) |
                    hint::set("build on that platform, with {}", "--host-platform",
                              std::string(target.name))));
        }
        if (is_among(target.name, possible) && std::ranges::count(targets, target) == 0)
            targets.push_back(target);
    }
    return targets;
}

std::optional<std::string> wrong_arm_builds(Platform platform, std::string_view machine) {
    if (machine != "linux-tegra" || platform.name != "linux-aarch64") return std::nullopt;
    return "linux-aarch64 is for Arm servers, and its libraries may not work on this Jetson; its own "
           "platform is linux-tegra";
}

}  // namespace minictk::resolve
