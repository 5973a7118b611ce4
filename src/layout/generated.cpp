#include "layout/generated.hpp"

#include <algorithm>

#include "formats/receipt.hpp"
#include "hash/sha256.hpp"
#include "layout/glob.hpp"

namespace minictk::layout {
namespace {

bool holds(const Tree& tree, const std::string& name) {
    // No name sorts before a space, so this finds the first path below the folder.
    const auto inside = tree.lower_bound(RelativePath(name + "/ "));
    return tree.contains(RelativePath(name)) || (inside != tree.end() && inside->first.first() == name);
}

/// Picks the licence for the root: the current one, else cudart's, which is the toolkit's own agreement, else
/// the first by name. (That would often be CCCL's, which is an open-source licence.)
std::optional<Entry> root_license(const InstalledComponents& components, const Tree& tree,
                                  const std::optional<Digest>& current) {
    std::optional<Entry> best;
    int best_rank = -1;
    for (const auto& component : components) {
        const auto found = tree.find(RelativePath("licenses") / component.artifact.name / "LICENSE");
        if (found == tree.end() || !found->second.is_file()) continue;
        const int rank =
            (found->second.sha256 == current ? 2 : 0) + (component.artifact.name == "cuda_cudart" ? 1 : 0);
        if (rank <= best_rank) continue;
        best = found->second;
        best_rank = rank;
    }
    return best;
}

}  // namespace

Generated generate(const Version& cuda, const InstalledComponents& components, const GenerateRules& rules) {
    Generated generated;
    const auto tree = tree_of(components);
    const auto offer = [&](const std::string& name, Entry entry) {
        entry.path = RelativePath(name);
        const auto excludes = [&](const InstalledComponent& component) {
            return std::any_of(component.exclude.begin(), component.exclude.end(),
                               [&](const std::string& pattern) { return glob_matches(pattern, entry.path); });
        };
        if (holds(tree, name) || rules.is_taken(entry.path)) return;
        if (entry.is_file() && std::all_of(components.begin(), components.end(), excludes)) return;
        generated.entries.push_back(std::move(entry));
    };

    if (auto license = root_license(components, tree, rules.current_license))
        offer("LICENSE", std::move(*license));
    if (rules.links && holds(tree, "lib64")) offer("lib", {.type = Entry::Type::link, .target = "lib64"});

    auto text = formats::write_version_json(cuda, components);
    std::int64_t newest = 0;
    for (const auto& [path, entry] : tree) newest = std::max(newest, entry.mtime);
    offer("version.json", {.size = text.size(), .mtime = newest, .sha256 = hash::sha256(text)});
    generated.texts[hash::sha256(text)] = text;
    return generated;
}

}  // namespace minictk::layout
