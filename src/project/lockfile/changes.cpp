#include <algorithm>

#include "project/lockfile/lockfile.hpp"

namespace minictk::lockfile {
namespace {

/// One item of a lock file. Only `shown` is printed; `hash` distinguishes two items with the same version.
struct Locked {
    std::string shown;
    Digest hash;

    bool operator==(const Locked&) const = default;
};
using Contents = std::map<std::string, Locked>;

/// Returns the items that are not specific to one platform: the releases, the platform names and the
/// exclusions.
Contents overall(const LockFile& lock_file) {
    Contents contents;
    for (const auto& [product, version, manifest] : lock_file.releases)
        contents["the release of " + product] = {.shown = version.label(), .hash = manifest};
    for (const auto& [platform, artifacts] : lock_file.artifacts)
        contents[fmt::format("the platform {}", platform)];
    for (const auto& pattern : lock_file.exclude) contents["the exclusion " + pattern];
    return contents;
}

Contents archives(const std::vector<Artifact>& artifacts) {
    Contents contents;
    for (const auto& artifact : artifacts) {
        auto only = artifact.parts;
        if (artifact.file_set != FileSet::all)
            only.push_back(fmt::format("{} files", name_of(artifact.file_set)));
        if (!only.empty()) only.insert(only.end(), artifact.named_files.begin(), artifact.named_files.end());
        contents[artifact.label()] = {
            .shown = artifact.version + (only.empty() ? "" : ", only " + join(only, " and ")),
            .hash = artifact.sha256};
    }
    return contents;
}

std::vector<std::string> differences(const Contents& before, const Contents& after) {
    std::vector<std::string> lines;
    for (const auto& [name, now] : after) {
        const auto was = before.find(name);
        if (was == before.end()) {
            lines.emplace_back(trim(fmt::format("added {} {}", name, now.shown)));
        } else if (was->second != now) {
            lines.push_back(fmt::format("changed {} from {} to {}", name, was->second.shown,
                                        was->second.shown == now.shown ? "another hash" : now.shown));
        }
    }
    for (const auto& [name, was] : before) {
        if (!after.contains(name)) lines.emplace_back(trim(fmt::format("removed {} {}", name, was.shown)));
    }
    return lines;
}

std::vector<std::string> entry_changes(const LockFile& before, const LockFile& after) {
    std::map<std::string, std::vector<std::string>> platforms;  // by line
    for (const auto& [platform, now] : after.artifacts) {
        if (!before.artifacts.contains(platform)) continue;
        for (const auto& line : differences(archives(before.artifacts.at(platform)), archives(now)))
            platforms[line].emplace_back(platform);
    }
    auto lines = differences(overall(before), overall(after));
    for (const auto& [line, names] : platforms)
        lines.push_back(names.size() == after.artifacts.size()
                            ? line
                            : fmt::format("{} (on {})", line, join(names, ", ")));
    return lines;
}

}  // namespace

std::vector<std::string> changes(const LockEntries& before, const LockEntries& after) {
    if (before.size() == 1 && after.size() == 1) return entry_changes(before.front(), after.front());
    std::vector<std::string> lines;
    for (const auto& entry : after) {
        const auto old = std::ranges::find(before, entry.listed_as(), &LockFile::listed_as);
        if (old == before.end()) {
            lines.push_back("added CUDA " + entry.cuda().label());
            continue;
        }
        for (const auto& line : entry_changes(*old, entry))
            lines.push_back(fmt::format("{} (for CUDA {})", line, entry.cuda().label()));
    }
    for (const auto& old : before) {
        if (std::ranges::count(after, old.listed_as(), &LockFile::listed_as) == 0)
            lines.push_back("removed CUDA " + old.cuda().label());
    }
    return lines;
}

}  // namespace minictk::lockfile
