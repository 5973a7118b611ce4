#pragma once

#include <optional>
#include <string>

#include "prefix/disk.hpp"

namespace minictk::change {

/// What a change does about files in the prefix that minictk did not install.
struct ForeignPolicy {
    enum class Action {
        keep,       ///< they stay, and one that is in the way is an error: add, remove and repair
        overwrite,  ///< they stay unless they are in the way: add with --force
        refuse,     ///< any is an error, and empty folders go: replace
        remove,     ///< they all go: replace with --force
    };

    Action action = Action::keep;
    /// From `prefix::why_protected`. Nothing is ever deleted from such a prefix to make room.
    std::optional<std::string> protection;

    /// Whether the new tree is laid out as if the prefix were empty.
    [[nodiscard]] bool replaces() const { return action == Action::refuse || action == Action::remove; }
    [[nodiscard]] bool may_overwrite() const {
        return action == Action::overwrite || action == Action::remove;
    }
    [[nodiscard]] bool deletes(const prefix::ForeignFile& file) const {
        return replaces() && !protection && file.name != "lost+found" &&
               (may_overwrite() || !file.holds_files);
    }
};

}  // namespace minictk::change
