#pragma once

#include <optional>

#include "base/reporter.hpp"
#include "base/sys/file.hpp"

namespace minictk::sys {

/// A lock between processes. It is released when its holder exits, even by a crash. The holder may remove the
/// file or swap its folder away. A waiting process then finds that the path no longer names the file that it
/// locked, and tries again.
class FileLock {
public:
    enum class Kind {
        shared,     ///< for readers, who need no permission to write
        permanent,  ///< exclusive
        transient,  ///< exclusive, and the file is removed when the lock ends
    };

    /// Takes the lock if it is free, making the file and its folder as needed.
    static std::optional<FileLock> try_acquire(const Path& path, Kind kind);
    /// Waits until the lock is free, and reports `waiting_note` if it has to wait. Throws if cancelled.
    static FileLock acquire(const Path& path, Kind kind, const Reporter& reporter,
                            const std::string& waiting_note);

    FileLock(FileLock&& other) noexcept;
    FileLock& operator=(FileLock&& other) noexcept;
    ~FileLock();

    /// Throws unless the lock is exclusive. On NFS, a user who cannot write to the lock's file gets a shared
    /// lock even after asking for an exclusive lock. A shared lock is enough for reading, so call this only
    /// before writing.
    void require_exclusive() const;
    void keep_across_exec() const { file_.keep_across_exec(); }
    void make_transient() { kind_ = kind_ == Kind::shared ? kind_ : Kind::transient; }
    /// False once the file has been removed or swapped away.
    [[nodiscard]] bool is_current() const { return file_.is_at_path(); }
    [[nodiscard]] bool is_exclusive() const { return kind_ != Kind::shared; }

private:
    FileLock(File file, Kind kind) : file_(std::move(file)), kind_(kind) {}

    File file_;
    Kind kind_;
};

}  // namespace minictk::sys
