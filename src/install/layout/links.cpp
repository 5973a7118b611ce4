#include "install/layout/merge.hpp"

#include "base/limits.hpp"
#include "base/text/text.hpp"

namespace minictk::layout {

LinkFollower::LinkFollower(const Tree& tree)
    : LinkFollower([](const RelativePath&) { return std::nullopt; }, false) {
    for (const auto& [path, entry] : tree) {
        if (entry.is_link()) add(path, entry.target);
    }
}

std::optional<RelativePath> LinkFollower::follow(const RelativePath& from, std::string_view path) {
    int hops = limits::link_hops;
    return walk(from, path, hops);
}

std::optional<RelativePath> LinkFollower::locate(const RelativePath& path) {
    const auto [known, is_new] = folder_ends_.try_emplace(path.parent());
    auto& [folder, end] = *known;
    if (is_new) end = follow({}, folder.str());
    if (!end) return std::nullopt;
    return spell(*end == folder ? path : *end / path.name());
}

std::optional<RelativePath> LinkFollower::walk(RelativePath at, std::string_view path, int& hops) {
    if (path.starts_with('/')) return std::nullopt;
    for (const auto& name : split(path, "/")) {
        if (name == ".") continue;
        if (name == "..") {
            if (at.empty()) return std::nullopt;
            at = at.parent();
            continue;
        }
        if (RelativePath::problem(name)) return std::nullopt;
        auto next = spell(at / name);
        const auto own = links_.find(next);
        const auto target = own != links_.end() ? own->second : existing_(next);
        if (!target) {
            at = std::move(next);
            continue;
        }
        auto end = hops-- > 0 ? walk(at, *target, hops) : std::nullopt;
        if (!end) return std::nullopt;
        at = std::move(*end);
    }
    return at;
}

RelativePath LinkFollower::spell(RelativePath path) {
    return ignore_case_ ? spellings_.try_emplace(lowercase(path.str()), path).first->second : path;
}

}  // namespace minictk::layout
