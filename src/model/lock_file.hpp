#pragma once

#include <map>
#include <span>

#include "model/selection.hpp"

namespace minictk {

/// A request, resolved for one or more platforms. It need not be stored.
struct LockFile {
    using Lists = std::map<std::string, std::vector<std::string>>;

    std::vector<Release> releases;                                ///< CUDA's first, the others by name
    std::map<std::string_view, std::vector<Artifact>> artifacts;  ///< by the name of their toolkit's platform
    std::vector<Platform> idle_targets;
    std::vector<std::string> exclude;
    /// In a project's lock file: the lists in `minictk.toml` that it was resolved from, by their keys.
    Lists project;
    /// Its archives are not those that were written with its releases, as after a merge by hand.
    bool is_mixed = false;

    [[nodiscard]] const Version& cuda() const { return releases.front().version; }
    /// The version in `minictk.toml` that this was resolved from, in lower case; empty outside a project.
    [[nodiscard]] std::string listed_as() const;
    [[nodiscard]] Selection selection(Platform platform) const;
    /// Each archive once, largest first. It is optional only if every platform can do without it.
    [[nodiscard]] std::vector<Artifact> archives() const;
};

/// What one stored lock file holds: an entry for each release that its project lists, in the project's
/// order. A lock file that belongs to no project has one entry.
using LockEntries = std::vector<LockFile>;

/// As `LockFile::archives`, for all entries together.
std::vector<Artifact> archives_of(std::span<const LockFile> entries);

}  // namespace minictk
