#pragma once

#include <optional>
#include <vector>

#include "install/prefix/moves.hpp"
#include "install/prefix/stage.hpp"
#include "install/prefix/workspace.hpp"
#include "model/formats/documents.hpp"

namespace minictk::prefix {

/// The receipt of the prefix at `root`, if it has one. It is replaced in one step, so no lock is needed.
std::optional<Receipt> read_receipt(const sys::Path& root);

/// As `read_receipt`, but having none is an error.
Receipt require_receipt(const sys::Path& root);
/// As `require_receipt`, for those who do not lock the prefix: warns if it is in the middle of a change.
Receipt peek_receipt(const sys::Path& root, const Reporter& reporter);
/// Returns `root` if minictk has been at work there. A killed first install may have left no receipt yet.
const sys::Path& require_state_folder(const sys::Path& root);

/// Whether a run is at work on the prefix, or a killed one has left something for a `Prefix` to clear away.
bool has_leftovers(const sys::Path& root);
/// Warns, and returns true, if a run is changing the prefix file by file or was killed while doing so.
bool warn_if_unfinished(const sys::Path& root, const Reporter& reporter);

/// Says in words what `root` is, if it is a system folder, the home folder, or the working folder or above.
/// Such a folder is never swapped or emptied.
std::optional<std::string> why_protected(const sys::Path& root, const sys::Path& home);

/// Keeps runs that would change the prefix waiting, with no need to write there. Gives nothing if a killed
/// run has left work to be finished or cleared away, which takes a `Prefix`.
std::optional<sys::FileLock> lock_for_reading(const sys::Path& root, const Reporter& reporter);

/// The lock that commands hold while they run with the toolkit. Nothing where it cannot be made.
std::optional<sys::FileLock> lock_for_running(const sys::Path& root, const Reporter& reporter);
/// Keeps commands from starting with the toolkit, and throws if one is running.
sys::FileLock require_no_command(const sys::Path& root, const Hint& other_way);

/// A prefix that is locked for a change. docs/architecture.md describes the three ways in which it commits.
class Prefix {
public:
    /// `root` is a resolved path. Waits for other runs, then finishes or clears away what a killed one left.
    /// With `force`, a journal that cannot be read is thrown away.
    Prefix(sys::Path root, const Reporter& reporter, bool force = false);
    Prefix(const Prefix&) = delete;
    Prefix& operator=(const Prefix&) = delete;
    ~Prefix();

    /// Makes an empty stage, beside the prefix if `may_swap` and the file system allow a swap.
    Stage& open_stage(bool may_swap);
    Stage& stage() { return stage_.value(); }
    /// After `open_stage`: whether the commit will replace the whole folder, so that nothing but the new tree
    /// is in it.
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
    std::optional<Workspace> inside_;  ///< whenever the prefix exists
    std::optional<Workspace> beside_;  ///< whenever it does not, or is to be swapped
    std::optional<Stage> stage_;
};

}  // namespace minictk::prefix
