#pragma once

#include <optional>

#include "model/reporter.hpp"
#include "sys/file.hpp"

namespace minictk::sys {

/// An exclusive lock between processes, which ends with its holder however that ends.
/// The holder may remove the file, or swap its folder away: whoever was waiting finds that the path no longer
/// names the file that it locked, and starts again.
class FileLock {
public:
    enum class Lifetime { permanent, transient };

    /// Takes the lock if it is free, making the file and its folder as needed.
    static std::optional<FileLock> try_acquire(const Path& path, Lifetime lifetime);
    /// Waits for it until cancelled, and says `waiting_note` if it has to.
    static FileLock acquire(const Path& path, Lifetime lifetime, const Reporter& reporter,
                            const std::string& waiting_note);

    FileLock(FileLock&& other) noexcept;
    FileLock& operator=(FileLock&& other) noexcept;
    /// A transient lock takes its file with it.
    ~FileLock();

    void set_lifetime(Lifetime lifetime) { lifetime_ = lifetime; }
    /// False once the file has been removed or swapped away.
    [[nodiscard]] bool is_current() const { return file_.is_at_path(); }

private:
    FileLock(File file, Lifetime lifetime) : file_(std::move(file)), lifetime_(lifetime) {}

    File file_;
    Lifetime lifetime_;
};

}  // namespace minictk::sys
