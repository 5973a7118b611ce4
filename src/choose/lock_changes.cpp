#include "choose/lock_changes.hpp"

#include <map>

#include "text/text.hpp"

namespace minictk::choose {
namespace {

/// Something that a lock file has. Only `shown` is printed, but `hash` tells two of one version apart.
struct Locked {
    std::string shown;
    Digest hash;

    bool operator==(const Locked&) const = default;
};
using Contents = std::map<std::string, Locked>;

Contents overall(const Selections& lock) {
    Contents contents;
    for (const auto& [product, version, manifest] : lock.front().releases)
        contents["the release of " + product] = {.shown = version.label(), .hash = manifest};
    for (const auto& selection : lock) contents[fmt::format("the platform {}", selection.platform.name)];
    for (const auto& pattern : lock.front().exclude) contents["--exclude " + pattern];
    return contents;
}

Contents archives(const Selection& selection) {
    Contents contents;
    for (const auto& artifact : selection.artifacts) {
        auto only = artifact.parts;
        if (artifact.file_set != FileSet::all)
            only.push_back(fmt::format("{} files", name_of(artifact.file_set)));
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

}  // namespace

std::vector<std::string> lock_changes(const Selections& before, const Selections& after) {
    std::map<std::string, std::vector<std::string>> platforms;  // by line
    for (const auto& now : after) {
        for (const auto& was : before) {
            if (was.platform != now.platform) continue;
            for (const auto& line : differences(archives(was), archives(now)))
                platforms[line].emplace_back(now.platform.name);
        }
    }
    auto lines = differences(overall(before), overall(after));
    for (const auto& [line, names] : platforms)
        lines.push_back(names.size() == after.size() ? line
                                                     : fmt::format("{} (on {})", line, join(names, ", ")));
    return lines;
}

}  // namespace minictk::choose
