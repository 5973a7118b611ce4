#pragma once

#include <optional>

#include "base/reporter.hpp"
#include "base/sys/file.hpp"

namespace minictk::sys {

/// A lock between processes, which ends with its holder however that ends.
/// The holder may remove the file, or swap its folder away: whoever was waiting finds that the path no longer
/// names the file that it locked, and starts again.
class FileLock {
public:
    enum class Kind {
        shared,     ///< for readers, who need no permission to write
        permanent,  ///< exclusive
        transient,  ///< exclusive, and the file is removed when the lock ends
    };

    /// Takes the lock if it is free, making the file and its folder as needed.
    static std::optional<FileLock> try_acquire(const Path& path, Kind kind);
    /// Waits for the lock until cancelled, and reports `waiting_note` if it has to wait.
    static FileLock acquire(const Path& path, Kind kind, const Reporter& reporter,
                            const std::string& waiting_note);

    FileLock(FileLock&& other) noexcept;
    FileLock& operator=(FileLock&& other) noexcept;
    ~FileLock();

    /// On NFS, a user who cannot write to the file gets a shared lock whatever was asked for. Such a user may
    /// still read, so only those who are about to write call this.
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
