#pragma once

#include <optional>

#include "model/reporter.hpp"
#include "sys/lock.hpp"

namespace minictk::prefix {

inline constexpr std::string_view receipt_name = "receipt.json";
inline constexpr std::string_view journal_name = "journal.json";
inline constexpr std::string_view lock_name = "lock";

/// A locked folder to stage in: the prefix's own `.minictk`, or `.NAME.minictk` beside the prefix. Its names
/// are fixed, so whoever holds the lock next finds what a killed run left. When it goes it takes the stage
/// with it, unless a journal still needs that, and the whole folder too, unless a receipt is there.
class Workspace {
public:
    /// Waits for the lock.
    Workspace(sys::Path folder, const Reporter& reporter);
    Workspace(const Workspace&) = delete;
    Workspace& operator=(const Workspace&) = delete;
    ~Workspace();

    [[nodiscard]] sys::Path journal() const { return folder_ / journal_name; }
    [[nodiscard]] sys::Path stage() const { return folder_ / "stage"; }
    /// Makes the stage afresh.
    void clear_stage() const;

private:
    sys::Path folder_;
    std::optional<sys::FileLock> lock_;
};

}  // namespace minictk::prefix
