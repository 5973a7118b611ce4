#include "sys/lock.hpp"

#include <thread>
#include <utility>

#include "sys/folder.hpp"

namespace minictk::sys {

std::optional<FileLock> FileLock::try_acquire(const Path& path, Lifetime lifetime) {
    std::error_code error;
    // The last holder may be removing the folder at this moment, so a few failures prove nothing.
    for (int attempt = 0; attempt < 20; ++attempt) {
        auto file = File::try_open(path, File::Access::update, error);
        std::error_code ignored;
        // Another user's lock file can still be locked through a descriptor for reading.
        if (!file) file = File::try_open(path, File::Access::read, ignored);
        if (file) {
            if (!file->try_lock() || !file->is_at_path()) return std::nullopt;
            return FileLock(std::move(*file), lifetime);
        }
        if (error == std::errc::no_such_file_or_directory) make_folders(path.parent_path());
        if (attempt > 0) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    throw failure("create", path, error);
}

FileLock FileLock::acquire(const Path& path, Lifetime lifetime, const Reporter& reporter,
                           const std::string& waiting_note) {
    for (bool is_first = true;; is_first = false) {
        if (auto lock = try_acquire(path, lifetime)) return std::move(*lock);
        if (is_first) reporter.note(waiting_note);
        reporter.sleep(std::chrono::milliseconds(25));
    }
}

FileLock::FileLock(FileLock&& other) noexcept
    : file_(std::move(other.file_)), lifetime_(std::exchange(other.lifetime_, Lifetime::permanent)) {}

FileLock& FileLock::operator=(FileLock&& other) noexcept {
    std::swap(file_, other.file_);
    std::swap(lifetime_, other.lifetime_);
    return *this;
}

FileLock::~FileLock() {
    if (lifetime_ == Lifetime::transient && file_.is_at_path()) try_remove_file(file_.path());
}

}  // namespace minictk::sys
