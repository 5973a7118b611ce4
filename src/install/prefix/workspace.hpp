#pragma once

#include <optional>

#include "base/reporter.hpp"
#include "base/sys/lock.hpp"

namespace minictk::prefix {

inline constexpr std::string_view receipt_name = "receipt.json";
inline constexpr std::string_view journal_name = "journal.json";
inline constexpr std::string_view lock_name = "lock";
inline constexpr std::string_view stage_name = "stage";

/// Returns the note that a run shows while it waits for the lock that guards `path`.
std::string waiting_note(const sys::Path& path);

/// A locked folder for work in progress: either the prefix's `.minictk`, or a folder beside the prefix or
/// file that is being written. The names in it are fixed, so the next holder of the lock finds what a killed
/// run left. The destructor removes the stage, unless a journal still needs it. It also removes the folder,
/// unless the folder holds a receipt.
class Workspace {
public:
    /// Waits for the lock. `guarded` is what the lock protects, for messages.
    Workspace(sys::Path folder, const sys::Path& guarded, const Reporter& reporter);
    Workspace(const Workspace&) = delete;
    Workspace& operator=(const Workspace&) = delete;
    ~Workspace();

    [[nodiscard]] sys::Path journal() const { return folder_ / journal_name; }
    [[nodiscard]] sys::Path stage() const { return folder_ / stage_name; }
    /// Throws if the lock is only shared, which happens on NFS to a user who cannot write here.
    void require_exclusive() const { lock_->require_exclusive(); }
    /// Removes the stage. If that fails, the stage is renamed and a warning names it. The next call tries
    /// again to remove it.
    void clear_away() const;
    /// Makes the stage afresh.
    void open_stage() const;

private:
    sys::Path folder_;
    const Reporter& reporter_;
    std::optional<sys::FileLock> lock_;
};

/// A file that the user named for minictk to write, such as a lock file. While this object exists, other runs
/// that want the same file wait, so no update is lost between `read` and `write`.
class OutputFile {
public:
    OutputFile(const sys::Path& path, const Reporter& reporter);
    /// Returns the file's workspace folder. It exists only while a run is writing the file, or after a run
    /// was killed while writing.
    static sys::Path workspace_of(const sys::Path& path);

    /// Empty if there is no such file yet.
    [[nodiscard]] std::string read() const;
    /// Replaces the file atomically, keeping its permissions. A device, a FIFO or a mounted file is written
    /// to directly instead.
    void write(std::string_view bytes) const;
    /// Returns an empty folder on the file's disk. If this run is killed, the next run removes the folder.
    /// Returns nothing for a device or a FIFO.
    [[nodiscard]] std::optional<sys::Path> scratch() const;

private:
    sys::Path path_;
    std::optional<Workspace> workspace_;
};

}  // namespace minictk::prefix
