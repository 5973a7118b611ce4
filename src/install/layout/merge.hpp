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
    /// The target of a link that is already in the prefix and will stay there.
    using ExistingLink = std::function<std::optional<std::string>(const RelativePath&)>;

    /// With `ignore_case`, names that differ only by case are one name, spelt as it was first seen.
    LinkFollower(ExistingLink existing, bool ignore_case)
        : existing_(std::move(existing)), ignore_case_(ignore_case) {}

    /// For the links of a finished tree.
    explicit LinkFollower(const Tree& tree);

    /// The first link added at a path stands.
    void add(const RelativePath& path, const std::string& target) {
        links_.emplace(path, target);
        folder_ends_.clear();
    }
    void remove(const RelativePath& path) {
        links_.erase(path);
        folder_ends_.clear();
    }

    /// Where `path`, taken from the folder `from`, ends up. Nothing if it leaves the prefix or never ends.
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
    std::map<RelativePath, std::optional<RelativePath>> folder_ends_;  ///< what `locate` has followed
};

struct MergeRules {
    /// For a toolkit that is for Windows or lies on Windows: its rules for names hold, and a link to a file
    /// becomes a copy.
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

/// Sorts the components and gives each of their entries its path, from its `layout_path`.
/// The result depends only on the set of components. In it no entry lies below a link or a file, and no link
/// points out of the prefix. An entry that would have to be written outside is an error.
Merged merge(InstalledComponents components, const MergeRules& rules);

/// The order in which components win a path, and in which a receipt lists them.
InstalledComponents in_precedence(InstalledComponents components);

}  // namespace minictk::layout
