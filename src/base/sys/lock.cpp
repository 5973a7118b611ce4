#include "base/sys/lock.hpp"

#include <thread>
#include <utility>

#include "base/sys/folder.hpp"

namespace minictk::sys {
namespace {

File open_lock_file(const Path& path, bool is_shared) {
    std::error_code error;
    // The previous holder may be removing the file or its folder at this moment, so failures are
    // retried. With many runs the folder can vanish repeatedly, so a missing folder gets more attempts
    // than other failures.
    for (int patience = 1000; patience > 0;) {
        std::error_code ignored;
        auto file = is_shared ? File::try_open(path, File::Access::read, ignored) : std::nullopt;
        if (!file) file = File::try_open(path, File::Access::update, error);
        // If the file belongs to another user, it can still be opened for reading and locked that way.
        if (!file) file = File::try_open(path, File::Access::read, ignored);
        if (file) return std::move(*file);
        if (error == std::errc::no_such_file_or_directory) {
            make_folders(path.parent_path());
            patience -= 1;
        } else if (is_shared && !can_write(path.parent_path())) {
            break;
        } else {
            std::this_thread::sleep_for(std::chrono::milliseconds(2));
            patience -= 50;
        }
    }
    throw failure("create", path, error);
}

}  // namespace

std::optional<FileLock> FileLock::try_acquire(const Path& path, Kind kind) {
    auto file = open_lock_file(path, kind == Kind::shared);
    auto state = file.try_lock(kind == Kind::shared);
    if (state == File::LockState::unwritable) {
        kind = Kind::shared;
        state = file.try_lock(true);
    }
    if (state != File::LockState::taken || !file.is_at_path()) return std::nullopt;
    return FileLock(std::move(file), kind);
}

FileLock FileLock::acquire(const Path& path, Kind kind, const Reporter& reporter,
                           const std::string& waiting_note) {
    for (bool is_first = true;; is_first = false) {
        if (auto lock = try_acquire(path, kind)) return std::move(*lock);
        if (is_first) reporter.note(waiting_note);
        reporter.sleep(std::chrono::milliseconds(25));
    }
}

void FileLock::require_exclusive() const {
    if (!is_exclusive())
        throw failure("lock", file_.path(), std::make_error_code(std::errc::permission_denied));
}

FileLock::FileLock(FileLock&& other) noexcept
    : file_(std::move(other.file_)), kind_(std::exchange(other.kind_, Kind::shared)) {}

FileLock& FileLock::operator=(FileLock&& other) noexcept {
    std::swap(file_, other.file_);
    std::swap(kind_, other.kind_);
    return *this;
}

FileLock::~FileLock() {
    if (kind_ == Kind::transient && file_.is_at_path()) try_remove_file(file_.path());
}

}  // namespace minictk::sys
