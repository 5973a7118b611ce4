#include "prefix/workspace.hpp"

#include <fmt/core.h>

#include <utility>

#include "sys/folder.hpp"

namespace minictk::prefix {

Workspace::Workspace(sys::Path folder, const Reporter& reporter) : folder_(std::move(folder)) {
    if (const auto found = sys::status(folder_); found.exists() && !found.is_folder()) {
        throw Error(ErrorKind::failure, fmt::format("{} is not a folder", sys::text(folder_)),
                    "minictk keeps its own files under that name: move it away");
    }
    lock_ = sys::FileLock::acquire(folder_ / lock_name, sys::FileLock::Lifetime::permanent, reporter,
                                   "waiting for another run that is using this prefix");
}

Workspace::~Workspace() {
    // After a swap this folder is the new tree's, and another run may already be at work in it.
    if (!lock_ || !lock_->is_current()) return;
    if (!sys::is_present(journal())) sys::remove_tree(stage());
    if (sys::is_present(folder_ / receipt_name)) return;
    lock_->set_lifetime(sys::FileLock::Lifetime::transient);
    lock_.reset();
    sys::try_remove_empty_folder(folder_);
}

void Workspace::clear_stage() const {
    if (!sys::remove_tree(stage())) {
        throw Error(ErrorKind::failure,
                    fmt::format("cannot remove {}, which an earlier run left", sys::text(stage())),
                    "remove it by hand");
    }
    sys::make_folders(stage());
}

}  // namespace minictk::prefix
