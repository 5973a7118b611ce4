#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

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
    void add(const RelativePath& path, const std::string& target) { links_.emplace(path, target); }
    void remove(const RelativePath& path) { links_.erase(path); }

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
};

}  // namespace minictk::layout
