#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/sys/path.hpp"

namespace minictk::sys {

/// A file's modification time, since 1970.
using Time = std::chrono::nanoseconds;

/// An open file, which may be renamed or removed while it is open. Several threads may call `read_at` and
/// `write_at` at once; do not mix those with `read` and `write`.
class File {
public:
    enum class Access {
        read,
        create,             ///< fails if anything is at the path, even a link
        create_executable,  ///< as `create`, with the executable bits
        update,             ///< read and write, creating the file if needed; never follows a link
        append,             ///< write at the end of a file, or to a device or FIFO, following links
    };
    enum class LockState {
        taken,
        busy,        ///< another holder has the lock
        unwritable,  ///< NFS gives an exclusive lock only on a file that is open for writing
    };

    File(const Path& path, Access access);
    static std::optional<File> try_open(const Path& path, Access access, std::error_code& error);
    File(File&& other) noexcept;
    File& operator=(File&& other) noexcept;
    ~File();

    [[nodiscard]] const Path& path() const { return path_; }
    [[nodiscard]] std::uint64_t size() const;
    /// `read` and `read_at` return 0 at the end of the file.
    std::size_t read(std::span<char> buffer);
    [[nodiscard]] std::size_t read_at(std::uint64_t offset, std::span<char> buffer) const;
    void write(std::string_view bytes);
    void write_at(std::uint64_t offset, std::string_view bytes);
    /// Best effort: tells the file system that this many bytes are about to be written.
    void expect_size(std::uint64_t size) const;
    /// Makes this empty file a copy-on-write clone of `source`. Returns false unless the file system supports
    /// that, as btrfs and XFS do.
    [[nodiscard]] bool try_clone(const File& source) const;
    /// Returns an identifier of the file's data on disk. Hard links and unchanged clones have
    /// equal identifiers.
    [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> storage() const;
    void resize(std::uint64_t size);
    void set_mtime(Time time);
    /// Returns once the content would survive a power cut.
    void sync();
    /// Unlike the destructor, throws for the write errors that NFS and quotas report only on closing.
    void close();

    /// A lock lasts until the file is closed.
    LockState try_lock(bool is_shared);
    /// Keeps a shared lock held by the program that this process is about to `exec`. That program's children
    /// do not inherit the lock, so a daemon that it leaves running does not hold it. Does nothing on Windows.
    void keep_across_exec() const;
    /// Describes the process that holds a lock through `keep_across_exec`, such as "process 12 (make)".
    /// Returns an empty string if there is no such process.
    [[nodiscard]] std::string heir() const;
    /// Whether `path()` still names this file.
    [[nodiscard]] bool is_at_path() const;

    /// Calls `take` with successive pieces of the bytes from `begin` to `end`. Stops early at the
    /// end of the file.
    void read_range(std::uint64_t begin, std::uint64_t end,
                    const std::function<void(std::string_view)>& take) const;

private:
    static constexpr std::intptr_t closed = -1;
    File(std::intptr_t handle, Path path) : handle_(handle), path_(std::move(path)) {}
    std::error_code release() noexcept;

    std::intptr_t handle_ = closed;
    Path path_;
};

/// Returns the whole content of a file or pipe. Throws if it has more than `limit` bytes.
std::string read_file(const Path& path, std::uint64_t limit);
/// As `read_file`, but throws for a FIFO, a socket or a device, which could block for ever. Use it for paths
/// that the user did not name.
std::string read_plain_file(const Path& path, std::uint64_t limit);
/// Replaces `path` atomically, by renaming a temporary file from the folder `scratch` (by default, the folder
/// of `path`). The new file keeps the old file's permissions. After a power cut, `path` has either the old
/// content or the new.
void write_file(const Path& path, std::string_view bytes, const Path& scratch = {});

/// If standard input, output or error is closed, the next file to be opened gets its descriptor number, and
/// whatever the process prints goes into that file. This function fills each closed stream with a descriptor
/// that can be neither read nor written, so the stream still behaves as closed.
void reserve_standard_streams();

}  // namespace minictk::sys
