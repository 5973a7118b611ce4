#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/catalog/layout_rules.hpp"
#include "model/entry.hpp"
#include "model/platform.hpp"
#include "model/receipt.hpp"

namespace minictk::layout {

/// Maps the paths in one component's archive to paths in the prefix. `merge` resolves collisions.
class Placement {
public:
    Placement(Platform platform, const Artifact& artifact, std::vector<std::string> exclude);

    /// Returns the path in the prefix for an entry of the archive, or nothing if the entry is left out.
    [[nodiscard]] std::optional<RelativePath> place(const Entry& entry) const;
    /// Calls `place` for each entry, and also applies the rules that depend on the whole archive. Throws if
    /// the archive has a library folder for each CUDA major, but no folder for this toolkit's major.
    [[nodiscard]] std::vector<PlacedEntry> place_all(const FileIndex& index) const;

    /// Returns the component's own folder, such as `nsight-compute-2025.3.1`. It is empty for a component
    /// that is merged with the others.
    [[nodiscard]] const RelativePath& own_folder() const { return own_folder_; }
    /// Returns true if the installed files are where these rules put them. An earlier minictk may have
    /// had other rules.
    [[nodiscard]] bool is_followed_by(const std::vector<PlacedEntry>& files) const;
    /// Returns the component's libraries that nvcc links by default but the exclude patterns leave out.
    [[nodiscard]] std::vector<std::string> excluded_defaults() const;
    [[nodiscard]] bool is_excluded(const RelativePath& path) const;

private:
    [[nodiscard]] bool is_in_file_set(const RelativePath& path) const;
    [[nodiscard]] std::optional<RelativePath> place_for_target(const RelativePath& path) const;
    [[nodiscard]] std::optional<RelativePath> place_library(const Entry& entry) const;
    [[nodiscard]] std::optional<RelativePath> below_version_folder(const RelativePath& path) const;
    void require_libraries(const FileIndex& index) const;

    Platform platform_;  ///< the platform that the archive is built for
    const LayoutRules& rules_;
    Artifact artifact_;
    std::vector<std::string> exclude_;
    std::vector<std::string> parts_;  ///< patterns of the archive's paths to install; empty means all
    RelativePath own_folder_;
};

/// Returns true if `path` matches `name`, an item of `Artifact::named_files` or `Artifact::extra_files`.
bool is_named(const RelativePath& path, const std::string& name);

/// Picks the entries of the artifact's archive that belong to `set`, in a toolkit for `platform`.
EntryFilter entries_in(FileSet set, Platform platform, const Artifact& artifact);

/// Returns true if the entry is a `.pc` file that `relocate_pkg_config` must rewrite. The entry's path must
/// be its path in the prefix.
bool is_pkg_config(const Entry& entry, Platform platform);

/// Rewrites the text of the `.pc` file at `path`. The new text finds the prefix relative to the file itself,
/// names the folders that the archives really have, and replaces linker flags that do not work. Rewriting it
/// a second time changes nothing.
std::string relocate_pkg_config(std::string_view text, const RelativePath& path, Platform platform);

}  // namespace minictk::layout
