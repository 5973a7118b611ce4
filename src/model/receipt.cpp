#include "model/receipt.hpp"

#include <algorithm>

namespace minictk {

Tree Receipt::tree() const {
    auto result = tree_of(components);
    for (const auto& entry : generated) result.emplace(entry.path, entry);
    return result;
}

std::vector<Platform> Receipt::targets() const {
    auto all = idle_targets;
    for (const auto& component : components) {
        if (component.artifact.target) all.push_back(*component.artifact.target);
    }
    return all;
}

std::vector<Artifact> artifacts_of(const InstalledComponents& components) {
    std::vector<Artifact> artifacts;
    for (const auto& component : components) artifacts.push_back(component.artifact);
    return artifacts;
}

Tree tree_of(const InstalledComponents& components) {
    Tree result;
    auto next = result.end();  // a component's files are nearly in order, so this hint saves most searches
    for (const auto& component : components) {
        for (const auto& file : component.files) {
            if (is_on_disk(file.entry) && !file.is_foreign)
                next = std::next(result.try_emplace(next, file.entry.path, file.entry));
        }
    }
    return result;
}

InstalledComponents with_foreign(InstalledComponents components,
                                 const std::function<bool(const Entry&)>& is_foreign) {
    for (auto& [artifact, exclude, files] : components) {
        for (auto& file : files) file.is_foreign = file.is_foreign || is_foreign(file.entry);
        std::stable_partition(files.begin(), files.end(), [](const auto& file) { return !file.is_foreign; });
    }
    return components;
}

}  // namespace minictk
