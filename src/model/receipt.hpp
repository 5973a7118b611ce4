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
/// In that folder: the lock that commands share while they run with the toolkit.
inline constexpr std::string_view lease_name = "use";

/// Rises whenever minictk lays the same archives out in another way, or adds a file of its own. A toolkit
/// with a lower number is brought up to date at its next change or use. Up to 0.3.0, receipts had none.
inline constexpr std::uint64_t current_layout = 2;

/// An entry of an archive, with its place in the prefix.
struct PlacedEntry {
    Entry entry;  ///< with the path at which it lies
    /// The path that the layout rules gave it. It lies elsewhere if that path leads through a link, or if
    /// another component won the path. Such a loser waits in the state folder until the winner is removed.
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

/// All that minictk put in a prefix.
struct Receipt {
    Platform platform;
    Version cuda;  ///< the toolkit's release; added components may come from others
    InstalledComponents components;
    std::vector<Entry> generated;  ///< minictk's own files, such as `version.json`
    std::vector<Platform> idle_targets;
    std::uint64_t layout = current_layout;

    /// What should be on disk and is minictk's to change.
    [[nodiscard]] Tree tree() const;
    /// The platforms that it cross-compiles for, with repeats.
    [[nodiscard]] std::vector<Platform> targets() const;
    bool operator==(const Receipt&) const = default;
};

/// False for a link that lost its path to another component. Unlike a file, it is not kept in the state
/// folder, since the receipt has all that is needed to make it again.
inline bool is_on_disk(const Entry& entry) {
    return entry.is_file() || entry.path.first() != state_folder;
}

std::vector<Artifact> artifacts_of(const InstalledComponents& components);

/// The components' entries that are on disk and not foreign.
Tree tree_of(const InstalledComponents& components);

/// `components`, with the entries that `is_foreign` picks marked as someone else's.
InstalledComponents with_foreign(InstalledComponents components,
                                 const std::function<bool(const Entry&)>& is_foreign);

}  // namespace minictk
