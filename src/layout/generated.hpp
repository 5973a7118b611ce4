#pragma once

#include <functional>
#include <optional>
#include <string>

#include "model/receipt.hpp"

namespace minictk::layout {

struct GenerateRules {
    bool links = true;
    /// The root licence stays what it is, if a component still has that text.
    std::optional<Digest> current_license;
    /// Whether someone else's file holds a path. Such a file, like a component's, is never displaced.
    std::function<bool(const RelativePath&)> is_taken = [](const RelativePath&) { return false; };
};

struct Generated {
    std::vector<Entry> entries;
    /// The content of those files that are no copy of a component's, by its hash.
    std::map<Digest, std::string> texts;
};

/// minictk's own entries for merged components: the `lib` link, the root `LICENSE` and `version.json`.
Generated generate(const Version& cuda, const InstalledComponents& components, const GenerateRules& rules);

}  // namespace minictk::layout
