#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/entry.hpp"
#include "model/selection.hpp"

namespace minictk::layout {

/// Maps the paths in one component's archive to paths in the prefix. `merge` settles collisions.
class Placement {
public:
    Placement(Platform platform, const Artifact& artifact, std::vector<std::string> exclude);

    /// The path in the prefix of an entry of the archive, or nothing if it is left out.
    [[nodiscard]] std::optional<RelativePath> place(const Entry& entry) const;
    /// Whether the file placed at `path` goes through `relocate_pkg_config`.
    [[nodiscard]] bool is_pkg_config(const RelativePath& path, std::uint64_t size) const;
    /// Throws if the archive keeps its libraries by CUDA major, and has none for this toolkit's.
    void require_libraries(const FileIndex& index) const;

private:
    [[nodiscard]] std::optional<RelativePath> place_library(const Entry& entry) const;
    [[nodiscard]] bool is_excluded(const RelativePath& path) const;

    Platform platform_;
    std::string component_;
    std::uint64_t cuda_major_;
    std::vector<std::string> exclude_;
};

/// Makes a `.pc` file find the prefix from its own place, and the folders that the archives really have.
std::string relocate_pkg_config(std::string_view text);

}  // namespace minictk::layout
