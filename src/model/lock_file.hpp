#pragma once

#include <map>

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

    [[nodiscard]] Selection selection(Platform platform) const;
    /// Each archive once, largest first. It is optional only if every platform can do without it.
    [[nodiscard]] std::vector<Artifact> archives() const;
};

}  // namespace minictk
