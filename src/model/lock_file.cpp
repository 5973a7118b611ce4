#include "model/lock_file.hpp"

#include <algorithm>

#include "base/text/text.hpp"

namespace minictk {

std::vector<Platform> idle_targets(const std::vector<Platform>& targets,
                                   const std::vector<Artifact>& artifacts) {
    std::vector<Platform> idle;
    for (const auto platform : Platform::all()) {
        if (std::ranges::count(targets, platform) > 0 &&
            std::ranges::count(artifacts, std::optional(platform), &Artifact::target) == 0)
            idle.push_back(platform);
    }
    return idle;
}

std::string LockFile::listed_as() const {
    return project.contains("cuda") ? join(project.at("cuda"), " ") : "";
}

Selection LockFile::selection(Platform platform) const {
    Selection selection{.platform = platform, .releases = releases, .artifacts = artifacts.at(platform.name)};
    for (const auto target : idle_targets) {
        if (target != platform && target.is_windows() == platform.is_windows())
            selection.targets.push_back(target);
    }
    return selection;
}

std::vector<Artifact> LockFile::archives() const {
    return archives_of({this, 1});
}

std::vector<Artifact> archives_of(std::span<const LockFile> entries) {
    std::map<std::tuple<std::string, RelativePath, Digest>, Artifact> distinct;
    for (const auto& entry : entries) {
        for (const auto& [platform, own] : entry.artifacts) {
            for (const auto& artifact : own) {
                auto& first =
                    distinct.try_emplace({artifact.release.product, artifact.path, artifact.sha256}, artifact)
                        .first->second;
                if (artifact.optional_for.empty()) first.optional_for.clear();
            }
        }
    }
    std::vector<Artifact> sorted;
    for (const auto& [key, artifact] : distinct) sorted.push_back(artifact);
    std::ranges::stable_sort(sorted, std::greater(), &Artifact::size);
    return sorted;
}

}  // namespace minictk
