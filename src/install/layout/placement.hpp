#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/catalog/layout_rules.hpp"
#include "model/entry.hpp"
#include "model/platform.hpp"
#include "model/receipt.hpp"

namespace minictk::layout {

/// Maps the paths in one component's archive to paths in the prefix. `merge` settles collisions.
class Placement {
public:
    Placement(Platform platform, const Artifact& artifact, std::vector<std::string> exclude);

    /// The path in the prefix of an entry of the archive, or nothing if it is left out.
    [[nodiscard]] std::optional<RelativePath> place(const Entry& entry) const;
    /// As `place` for each, with the rules that depend on the shape of the whole archive. Throws if it keeps
    /// its libraries by CUDA major, and has none for this toolkit's.
    [[nodiscard]] std::vector<PlacedEntry> place_all(const FileIndex& index) const;

    /// Such as `nsight-compute-2025.3.1`; empty for a component that is merged with the others.
    [[nodiscard]] const RelativePath& own_folder() const { return own_folder_; }
    /// Whether installed files lie where these rules put them. An earlier minictk may have had other rules.
    [[nodiscard]] bool is_followed_by(const std::vector<PlacedEntry>& files) const;
    /// The component's libraries that nvcc links by default and the exclusions leave out.
    [[nodiscard]] std::vector<std::string> excluded_defaults() const;
    [[nodiscard]] bool is_excluded(const RelativePath& path) const;

private:
    [[nodiscard]] bool is_in_file_set(const RelativePath& path) const;
    [[nodiscard]] std::optional<RelativePath> place_for_target(const RelativePath& path) const;
    [[nodiscard]] std::optional<RelativePath> place_library(const Entry& entry) const;
    [[nodiscard]] std::optional<RelativePath> below_version_folder(const RelativePath& path) const;
    void require_libraries(const FileIndex& index) const;

    Platform platform_;  ///< that the archive is built for
    const LayoutRules& rules_;
    Artifact artifact_;
    std::vector<std::string> exclude_;
    std::vector<std::string> parts_;  ///< patterns of the paths in the archive to install; none for all
    RelativePath own_folder_;
};

/// Whether the path is that of one of `Artifact::named_files` or `extra_files`.
bool is_named(const RelativePath& path, const std::string& name);

/// Picks the entries of the artifact's archive that belong to `set`, in a toolkit for `platform`.
EntryFilter entries_in(FileSet set, Platform platform, const Artifact& artifact);

/// Whether the entry, with its path in the prefix, is a file that goes through `relocate_pkg_config`.
bool is_pkg_config(const Entry& entry, Platform platform);

/// Makes the `.pc` file at `path` find the prefix from its own place, name the folders that the archives
/// really have, and link. Doing so again changes nothing.
std::string relocate_pkg_config(std::string_view text, const RelativePath& path, Platform platform);

}  // namespace minictk::layout
