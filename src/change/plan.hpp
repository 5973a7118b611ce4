#pragma once

#include <set>
#include <string>
#include <vector>

#include "model/receipt.hpp"

namespace minictk::change {

/// A component whose files are not known yet.
struct PlannedComponent {
    Artifact artifact;
    std::vector<std::string> exclude;
};

/// What a prefix should hold. Replace, add, remove and repair differ only in how they fill this in.
struct Plan {
    Platform platform;
    Version cuda;              ///< the toolkit's version if it has neither nvcc nor cudart
    InstalledComponents kept;  ///< those whose files the prefix already has
    std::vector<PlannedComponent> to_fetch;
    std::set<RelativePath> damaged;  ///< to be written again, even if the receipt does not change
    bool hides_from_git = false;     ///< a prefix that has a `.gitignore` of minictk's keeps it either way
};

}  // namespace minictk::change
