#pragma once

#include <string>
#include <vector>

#include "layout/links.hpp"
#include "model/receipt.hpp"

namespace minictk::layout {

struct MergeRules {
    /// For a Windows target or host: its rules for names hold, and a link to a file becomes a copy.
    bool windows = false;
    LinkFollower::ExistingLink existing_link = [](const RelativePath&) { return std::nullopt; };
};

/// Something that the user should know of, if one of `components` is new to the prefix.
struct MergeWarning {
    std::string text;
    std::vector<std::string> components;  ///< their labels
};

struct Merged {
    InstalledComponents components;
    std::vector<MergeWarning> warnings;
};

/// Sorts the components and gives each of their entries its path, from the path that it wants.
/// The result depends only on the set of components. In it no entry lies below a link or a file, and no link
/// points out of the prefix. An entry that would have to be written outside is an error.
Merged merge(InstalledComponents components, const MergeRules& rules);

/// The order in which components win a path, and in which a receipt lists them.
InstalledComponents in_precedence(InstalledComponents components);

}  // namespace minictk::layout
