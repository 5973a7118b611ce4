#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/receipt.hpp"

namespace minictk::layout {

/// Follows paths through the links of a tree that is not on disk yet, as the kernel will once it is.
class LinkFollower {
public:
    /// Returns the target of the link at a path, if that link is already in the prefix and will stay there.
    using ExistingLink = std::function<std::optional<std::string>(const RelativePath&)>;

    /// With `ignore_case`, names that differ only by case are one name, spelt as it was first seen.
    LinkFollower(ExistingLink existing, bool ignore_case)
        : existing_(std::move(existing)), ignore_case_(ignore_case) {}

    /// Follows only the links of a finished tree.
    explicit LinkFollower(const Tree& tree);

    /// If several links are added at the same path, the first is kept.
    void add(const RelativePath& path, const std::string& target) {
        links_.emplace(path, target);
        folder_ends_.clear();
    }
    void remove(const RelativePath& path) {
        links_.erase(path);
        folder_ends_.clear();
    }

    /// Resolves `path`, relative to the folder `from`. Returns nothing if it leaves the prefix or loops.
    std::optional<RelativePath> follow(const RelativePath& from, std::string_view path);
    /// As `follow`, but a link in the last name is not followed.
    std::optional<RelativePath> locate(const RelativePath& path);

private:
    std::optional<RelativePath> walk(RelativePath at, std::string_view path, int& hops);
    RelativePath spell(RelativePath path);

    ExistingLink existing_;
    bool ignore_case_;
    std::map<RelativePath, std::string> links_;
    std::map<std::string, RelativePath> spellings_;
    std::map<RelativePath, std::optional<RelativePath>> folder_ends_;  ///< a cache for `locate`
};

struct MergeRules {
    /// Set for a toolkit that is for Windows or is installed on Windows. Names must then follow Windows'
    /// rules, and a link to a file becomes a copy.
    bool windows = false;
    LinkFollower::ExistingLink existing_link = [](const RelativePath&) { return std::nullopt; };
};

/// A warning that is shown only if at least one of `components` is being installed by this change.
struct MergeWarning {
    std::string text;
    std::vector<std::string> components;  ///< their labels
};

struct Merged {
    InstalledComponents components;
    std::vector<MergeWarning> warnings;
};

/// Sorts the components, and works out each entry's final path from its `layout_path`. The result depends
/// only on the set of components, and not on their order. In the result, no entry is below a link or a file,
/// and no link points out of the prefix. Throws if an entry would have to be written outside the prefix.
Merged merge(InstalledComponents components, const MergeRules& rules);

/// Sorts the components by precedence. When two components have the same path, the earlier component wins. A
/// receipt lists them in this order.
InstalledComponents in_precedence(InstalledComponents components);

}  // namespace minictk::layout
