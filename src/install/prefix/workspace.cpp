#include "install/prefix/workspace.hpp"

#include <utility>

#include "base/sys/folder.hpp"
#include "base/text/text.hpp"

namespace minictk::prefix {

std::string waiting_note(const sys::Path& path) {
    return "waiting for another run that is using " + sys::text(path);
}

Workspace::Workspace(sys::Path folder, const sys::Path& guarded, const Reporter& reporter)
    : folder_(std::move(folder)), reporter_(reporter) {
    if (const auto found = sys::status(folder_); found.exists() && !found.is_folder()) {
        throw failed(fmt::format("{} is not a folder", sys::text(folder_)),
                     "minictk keeps its own files under that name: move it away", ErrorCause::file_system);
    }
    lock_ = sys::FileLock::acquire(folder_ / lock_name, sys::FileLock::Kind::permanent, reporter,
                                   waiting_note(guarded));
}

Workspace::~Workspace() {
    // After a swap, this path names the new tree's folder, which another run may already be using.
    if (!lock_ || !lock_->is_current()) return;
    try {
        if (!sys::is_present(journal())) clear_away();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next run tries again
    }
    if (sys::is_present(folder_ / receipt_name)) return;
    lock_->make_transient();
    lock_.reset();
    sys::try_remove_empty_folder(folder_);
}

void Workspace::clear_away() const {
    if (!lock_->is_exclusive()) return;
    const std::string leftover = "leftover";
    if (!sys::remove_tree(stage())) sys::try_move(stage(), folder_ / (leftover + sys::unique_name()));
    for (const auto& name : sys::list(folder_)) {
        const auto path = folder_ / sys::native(name);
        if ((name != stage_name && !name.starts_with(leftover)) || sys::remove_tree(path)) continue;
        reporter_.warn(
            fmt::format("cannot delete {}: it holds files that belong to another user, are in use or are "
                        "mounted. minictk no longer needs them",
                        sys::text(path)));
    }
}

void Workspace::open_stage() const {
    require_exclusive();
    clear_away();
    if (sys::is_present(stage()))
        throw sys::failure("remove", stage(), std::make_error_code(std::errc::permission_denied));
    sys::make_folders(stage());
}

}  // namespace minictk::prefix
