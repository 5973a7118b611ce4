#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/entry.hpp"
#include "model/selection.hpp"

namespace minictk {

/// minictk's own folder in a prefix.
inline constexpr std::string_view state_folder = ".minictk";

struct PlacedEntry {
    Entry entry;  ///< with the path at which it lies
    /// The path that it asked for. The two differ below a link, and for the loser of a collision, which waits
    /// in the state folder until the winner goes.
    RelativePath wanted;

    bool operator==(const PlacedEntry&) const = default;
};

struct InstalledComponent {
    Artifact artifact;
    std::vector<std::string> exclude;
    std::vector<PlacedEntry> files;

    bool operator==(const InstalledComponent&) const = default;
};

using Tree = std::map<RelativePath, Entry>;

/// All that minictk put in a prefix.
struct Receipt {
    Platform platform;
    Version cuda;  ///< the toolkit's release; added components may come from others
    std::vector<InstalledComponent> components;
    std::vector<Entry> generated;  ///< minictk's own files, such as `version.json`

    /// What should be on disk.
    [[nodiscard]] Tree tree() const;
    bool operator==(const Receipt&) const = default;
};

/// Of the entries that lost a collision only files take up a place on disk; the receipt says all about the
/// rest.
inline bool is_on_disk(const Entry& entry) {
    return entry.is_file() || entry.path.first() != state_folder;
}

}  // namespace minictk
