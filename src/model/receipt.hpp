#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/entry.hpp"
#include "model/selection.hpp"

namespace minictk {

/// minictk's own folder in a prefix.
inline constexpr std::string_view state_folder = ".minictk";
/// The lock in the state folder that commands share while they run with the toolkit.
inline constexpr std::string_view lease_name = "use";

/// The layout version. Increase it whenever minictk lays out the same archives differently, or adds a file of
/// its own. A toolkit with a lower number is brought up to date at its next change or use. Receipts up to
/// 0.3.0 have no layout version.
inline constexpr std::uint64_t current_layout = 2;

/// An entry of an archive, with its place in the prefix.
struct PlacedEntry {
    Entry entry;  ///< with its actual path in the prefix
    /// The path that the layout rules gave the entry. The actual path differs if this path leads through a
    /// link, or if another component's file won it. A file that lost its path is kept in the state folder
    /// until the winner is removed.
    RelativePath layout_path;
    /// Someone else's file was at the path first. minictk relies on it, but never changes or removes it.
    bool is_foreign = false;

    bool operator==(const PlacedEntry&) const = default;
};

struct InstalledComponent {
    Artifact artifact;
    std::vector<std::string> exclude;
    std::vector<PlacedEntry> files;  ///< the foreign ones last

    bool operator==(const InstalledComponent&) const = default;
};

using InstalledComponents = std::vector<InstalledComponent>;
using Tree = std::map<RelativePath, Entry>;

/// A record of everything that minictk put in a prefix.
struct Receipt {
    Platform platform;
    Version cuda;  ///< the toolkit's release; added components may come from others
    InstalledComponents components;
    std::vector<Entry> generated;  ///< minictk's own files, such as `version.json`
    std::vector<Platform> idle_targets;
    std::uint64_t layout = current_layout;

    /// Returns the entries that should be on disk and that minictk may change.
    [[nodiscard]] Tree tree() const;
    /// Returns the platforms that the toolkit cross-compiles for, possibly with duplicates.
    [[nodiscard]] std::vector<Platform> targets() const;
    bool operator==(const Receipt&) const = default;
};

/// Whether the entry exists on disk. A link that lost its path to another component does not: unlike a file,
/// it is not kept in the state folder, since the receipt has enough to create it again.
inline bool is_on_disk(const Entry& entry) {
    return entry.is_file() || entry.path.first() != state_folder;
}

std::vector<Artifact> artifacts_of(const InstalledComponents& components);

/// Returns the components' entries that are on disk and not foreign.
Tree tree_of(const InstalledComponents& components);

/// Returns `components`, with the entries that `is_foreign` selects marked as foreign.
InstalledComponents with_foreign(InstalledComponents components,
                                 const std::function<bool(const Entry&)>& is_foreign);

}  // namespace minictk
