#include <array>

#include "base/sha256.hpp"
#include "fetch/archive/reader.hpp"
#include "fuzz/target.hpp"
#include "install/layout/merge.hpp"
#include "install/layout/placement.hpp"
#include "unit/tree_rules.hpp"

// Each line is an entry of one of two archives: a letter for its type, whose case picks the archive, then its
// name, a space, and its target or content. Whatever passes the checks must give a sound tree.
void minictk::fuzz::try_input(std::string_view bytes) {
    const auto platform = Platform::named(bytes.starts_with('w') ? "win-64" : "linux-64");
    const auto receipt = accepted([&] {
        std::array<archive::IndexBuilder, 2> builders;
        for (const auto& line : split(bytes, "\n")) {
            const auto words = split(line.substr(1), " ");
            const auto type = std::string_view("fdlhs").find(lowercase(line)[0]);
            if (words.empty() || type == std::string_view::npos) continue;
            auto& builder = builders.at(line[0] < 'a' ? 1 : 0);
            auto file = builder.admit(
                {words.front(), static_cast<archive::Header::Type>(type), words.back(), line.size()});
            if (!file) continue;
            file->sha256 = hash::sha256(words.back());
            builder.add(*file);
        }
        Receipt result{platform};
        for (std::size_t i = 0; i < builders.size(); ++i) {
            auto& component = result.components.emplace_back();
            component.artifact = {.name = std::to_string(i), .cuda_major = 12 * i};
            const layout::Placement placement(platform, component.artifact, {"*.a"});
            for (const auto& entry : builders.at(i).finish()) {
                if (const auto path = placement.place(entry)) component.files.push_back({entry, *path});
            }
        }
        result.components = layout::merge(result.components, {platform.is_windows()}).components;
        return result;
    });
    if (receipt) require(test::broken_rule(*receipt, platform.is_windows()).empty());
}
