#pragma once

#include <map>
#include <span>

#include "model/selection.hpp"

namespace minictk {

/// A request, resolved for one or more platforms. It may exist only in memory.
struct LockFile {
    using Lists = std::map<std::string, std::vector<std::string>>;

    std::vector<Release> releases;                                ///< CUDA's first, the others by name
    std::map<std::string_view, std::vector<Artifact>> artifacts;  ///< by the name of the host platform
    std::vector<Platform> idle_targets;
    std::vector<std::string> exclude;
    /// In a project's lock file: the lists in `minictk.toml` that it was resolved from, by their keys.
    Lists project;
    /// The archives do not match the `archives_sha256` stored with the releases, as after a manual merge.
    bool is_mixed = false;

    [[nodiscard]] const Version& cuda() const { return releases.front().version; }
    /// Returns the version in `minictk.toml` that this entry was resolved from, in lower case; empty outside
    /// a project.
    [[nodiscard]] std::string listed_as() const;
    [[nodiscard]] Selection selection(Platform platform) const;
    /// Returns the distinct archives, largest first. An archive is optional only if it is optional on every
    /// platform.
    [[nodiscard]] std::vector<Artifact> archives() const;
};

/// The contents of a stored lock file: an entry for each release that its project lists, in the project's
/// order. A lock file that belongs to no project has one entry.
using LockEntries = std::vector<LockFile>;

/// Like `LockFile::archives`, for all entries together.
std::vector<Artifact> archives_of(std::span<const LockFile> entries);

}  // namespace minictk
