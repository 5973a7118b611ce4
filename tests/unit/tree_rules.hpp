#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/text/text.hpp"
#include "model/receipt.hpp"

// What every merged tree must satisfy, worked out apart from the code that makes it. The fuzzer uses it too.
namespace minictk::test {

/// Follows the link as the kernel would, with the `lib` link that minictk adds.
inline bool leads_outside(const Tree& tree, const Entry& link) {
    auto at = split(link.path.parent().str(), "/");
    std::vector<std::string> left;
    const auto enter = [&](const std::string& target) {
        const auto names = split(target, "/");
        left.insert(left.end(), names.rbegin(), names.rend());
        return !target.starts_with('/');
    };
    if (!enter(link.target)) return true;
    for (int hops = 0; !left.empty() && hops < 40;) {
        const auto name = left.back();
        left.pop_back();
        if (name == ".") continue;
        if (name == "..") {
            if (at.empty()) return true;
            at.pop_back();
            continue;
        }
        at.push_back(at.empty() && name == "lib" && !tree.contains(RelativePath("lib")) ? "lib64" : name);
        if (RelativePath::problem(join(at, "/"))) return false;
        const auto next = tree.find(RelativePath(join(at, "/")));
        if (next == tree.end() || !next->second.is_link()) continue;
        at.pop_back();
        ++hops;
        if (!enter(next->second.target)) return true;
    }
    return false;
}

/// Empty if the tree is sound.
inline std::string broken_rule(const Receipt& receipt, bool windows) {
    const auto tree = receipt.tree();
    std::set<std::string> folded;
    for (const auto& [path, entry] : tree) {
        for (auto above = path.parent(); !above.empty(); above = above.parent()) {
            if (tree.contains(above) && !tree.at(above).is_folder())
                return path.str() + " lies below a file or link";
        }
        if (entry.is_link() && (windows || leads_outside(tree, entry)))
            return path.str() + " is a link that must not be there";
        const bool is_shadowed = path.first() == state_folder;
        if (is_shadowed && path.without_first().first() != "shadowed")
            return path.str() + " lies in the state folder";
        if (windows && !folded.insert(lowercase(path.str())).second)
            return path.str() + " differs from another only by case";
    }
    for (const auto& component : receipt.components) {
        for (const auto& file : component.files) {
            if (is_on_disk(file.entry) && !tree.at(file.entry.path).same_content(file.entry))
                return file.layout_path.str() + " was lost";
        }
    }
    return {};
}

}  // namespace minictk::test
