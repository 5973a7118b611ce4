#pragma once

#include <optional>

#include "base/reporter.hpp"
#include "base/sys/lock.hpp"

namespace minictk::prefix {

inline constexpr std::string_view receipt_name = "receipt.json";
inline constexpr std::string_view journal_name = "journal.json";
inline constexpr std::string_view lock_name = "lock";
inline constexpr std::string_view stage_name = "stage";

/// What a run says while it waits for the lock that guards `path`.
std::string waiting_note(const sys::Path& path);

/// A locked folder for work in progress: the prefix's own `.minictk`, or one beside what is being made. The
/// names in it are fixed, so whoever holds the lock next finds what a killed run left. The destructor removes
/// the stage unless a journal still needs it, and the folder itself unless it holds a receipt.
class Workspace {
public:
    /// Waits for the lock. `guarded` is what the lock protects, for messages.
    Workspace(sys::Path folder, const sys::Path& guarded, const Reporter& reporter);
    Workspace(const Workspace&) = delete;
    Workspace& operator=(const Workspace&) = delete;
    ~Workspace();

    [[nodiscard]] sys::Path journal() const { return folder_ / journal_name; }
    [[nodiscard]] sys::Path stage() const { return folder_ / stage_name; }
    /// Throws if this user may only read here.
    void require_exclusive() const { lock_->require_exclusive(); }
    /// Removes the stage. What cannot be removed is renamed, named in a warning, and tried again next time.
    void clear_away() const;
    /// Makes the stage afresh.
    void open_stage() const;

private:
    sys::Path folder_;
    const Reporter& reporter_;
    std::optional<sys::FileLock> lock_;
};

/// A file that the user named for minictk to write, such as a lock file. While this lives, other runs that
/// want the same file wait, so reading and then writing it loses nothing.
class OutputFile {
public:
    OutputFile(const sys::Path& path, const Reporter& reporter);
    /// The folder that is there while a run writes the file, and after one was killed doing so.
    static sys::Path workspace_of(const sys::Path& path);

    /// Empty if there is no such file yet.
    [[nodiscard]] std::string read() const;
    /// Replaces a file in one step, keeping its permissions. A device or a FIFO is written to instead.
    void write(std::string_view bytes) const;
    /// An empty folder on the file's disk, which the next run clears away if this one is killed. A device or
    /// a FIFO has none.
    [[nodiscard]] std::optional<sys::Path> scratch() const;

private:
    sys::Path path_;
    std::optional<Workspace> workspace_;
};

}  // namespace minictk::prefix
