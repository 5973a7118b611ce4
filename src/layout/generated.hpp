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

/// Gives a merged receipt minictk's own entries: the `lib` link, the root `LICENSE` and `version.json`.
/// Returns the text of the last, which is the only one with new content.
std::string generate(Receipt& receipt, const GenerateRules& rules);

}  // namespace minictk::layout
