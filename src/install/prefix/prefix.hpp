#pragma once

#include <optional>
#include <vector>

#include "install/prefix/moves.hpp"
#include "install/prefix/stage.hpp"
#include "install/prefix/workspace.hpp"
#include "model/formats/documents.hpp"

namespace minictk::prefix {

/// Returns the receipt of the prefix at `root`, if it has a receipt. Receipts are replaced atomically, so no
/// lock is needed.
std::optional<Receipt> read_receipt(const sys::Path& root);

/// As `read_receipt`, but throws if there is no receipt.
Receipt require_receipt(const sys::Path& root);
/// As `require_receipt`, for callers that do not lock the prefix. Warns if a change is unfinished.
Receipt peek_receipt(const sys::Path& root, const Reporter& reporter);
/// Returns `root` if it has a `.minictk` folder, and otherwise throws. A receipt is not required, since a
/// first install may have been killed before it wrote the receipt.
const sys::Path& require_state_folder(const sys::Path& root);

/// Returns true if a run is working on the prefix, or a killed run has left something for a
/// `Prefix` to clean up.
bool has_leftovers(const sys::Path& root);
/// Warns, and returns true, if a run is changing the prefix file by file or was killed while doing so.
bool warn_if_unfinished(const sys::Path& root, const Reporter& reporter);

/// Returns a description of `root`, such as "the home folder", if it must never be swapped or emptied. That
/// applies to system folders, home folders, and the working folder and its parents.
std::optional<std::string> why_protected(const sys::Path& root, const sys::Path& home);

/// Takes a shared lock, which makes runs that would change the prefix wait. It needs no permission to write.
/// Returns nothing if the lock's file is missing, or if a killed run has left work to finish or clean up. The
/// caller must then construct a `Prefix`.
std::optional<sys::FileLock> lock_for_reading(const sys::Path& root, const Reporter& reporter);

/// Takes the lease, the shared lock that a command holds while it runs with the toolkit. Returns nothing if
/// the lease's file cannot be created.
std::optional<sys::FileLock> lock_for_running(const sys::Path& root, const Reporter& reporter);
/// Throws if a command is running with the toolkit. Otherwise returns a lock that keeps commands
/// from starting.
sys::FileLock require_no_command(const sys::Path& root, const Hint& other_way);

/// A prefix that is locked for a change. docs/architecture.md describes the three ways in which it commits.
class Prefix {
public:
    /// Waits for other runs, and then finishes or cleans up what a killed run left. `root` must be a resolved
    /// path. With `force`, a journal that cannot be read is discarded.
    Prefix(sys::Path root, const Reporter& reporter, bool force = false);
    Prefix(const Prefix&) = delete;
    Prefix& operator=(const Prefix&) = delete;
    ~Prefix();

    /// Makes an empty stage. The stage is beside the prefix if the prefix does not exist yet, or if both
    /// `may_swap` and the file system allow a swap. Otherwise it is inside `.minictk`.
    Stage& open_stage(bool may_swap);
    Stage& stage() { return stage_.value(); }
    /// Returns true if the commit will replace the whole folder, leaving nothing in it but the new tree. Call
    /// it after `open_stage`.
    [[nodiscard]] bool commits_whole() const { return beside_.has_value(); }
    /// `now` is the time that `receipt` gives the files whose content changes.
    void commit(const Moves& moves, const Receipt& receipt, Disk& disk, sys::Time now);

private:
    void lock();
    void recover(bool force);
    bool try_work_beside();
    void commit_whole(const Moves& moves, const Tree& next, const std::vector<sys::Path>& sources,
                      Disk& disk);
    void commit_in_place(const Moves& moves, const std::vector<sys::Path>& sources, Disk& disk);
    void run_journal(const formats::Journal& journal);
    void remove_journal();

    sys::Path root_;
    const Reporter& reporter_;
    std::vector<sys::Path> made_folders_;
    std::optional<Workspace> inside_;  ///< set if the prefix exists
    std::optional<Workspace> beside_;  ///< set if the prefix does not exist, or is to be swapped
    std::optional<Stage> stage_;
};

}  // namespace minictk::prefix
