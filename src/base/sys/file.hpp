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

/// A file's time, since 1970.
using Time = std::chrono::nanoseconds;

/// An open file, which may be renamed or removed while it is open. Several threads may call `read_at` and
/// `write_at` at once; do not mix those with `read` and `write`.
class File {
public:
    enum class Access {
        read,
        create,             ///< fails if anything is there, a link included
        create_executable,  ///< as `create`
        update,             ///< read and write, creating it if need be; never through a link
        append,             ///< write at the end of a file, or to a device or FIFO, following links
    };
    enum class LockState {
        taken,
        busy,        ///< someone else has it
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
    /// Makes an empty file share the blocks of `source` until either is changed, as btrfs and XFS can.
    [[nodiscard]] bool try_clone(const File& source) const;
    /// Equal for the hard links to a file, and for its unchanged clones.
    [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> storage() const;
    void resize(std::uint64_t size);
    void set_mtime(Time time);
    /// Returns once the content would outlast a power cut.
    void sync();
    /// Unlike the destructor, reports the write errors that NFS and quotas hold back until now.
    void close();

    /// A lock lasts until the file is closed.
    LockState try_lock(bool is_shared);
    /// Passes a shared lock on to the program that this process is about to become. That program's children
    /// do not inherit it, so a daemon that it leaves behind holds nothing. It does nothing on Windows.
    void keep_across_exec() const;
    /// The program that has been given a lock in that way, as "process 12 (make)"; empty if there is none.
    [[nodiscard]] std::string heir() const;
    /// Whether `path()` still names this file.
    [[nodiscard]] bool is_at_path() const;

    /// Hands over the bytes from `begin` to `end`, or to the end of the file, a piece at a time.
    void read_range(std::uint64_t begin, std::uint64_t end,
                    const std::function<void(std::string_view)>& take) const;

private:
    static constexpr std::intptr_t closed = -1;
    File(std::intptr_t handle, Path path) : handle_(handle), path_(std::move(path)) {}
    std::error_code release() noexcept;

    std::intptr_t handle_ = closed;
    Path path_;
};

/// The whole of a file or pipe; more than `limit` bytes is an error.
std::string read_file(const Path& path, std::uint64_t limit);
/// As `read_file`, for a file that minictk found for itself. A FIFO there would make it wait for ever.
std::string read_plain_file(const Path& path, std::uint64_t limit);
/// Replaces `path` in one step, by way of a temporary file in `scratch` (by default, beside it). A file that
/// is replaced passes on its permissions. After a power cut, `path` has the old content or the new.
void write_file(const Path& path, std::string_view bytes, const Path& scratch = {});

/// If standard input, output or error is closed, the next file to be opened gets its number, and then all
/// that the process prints. This fills each closed one with a descriptor that can be neither read nor
/// written, so it goes on behaving as closed.
void reserve_standard_streams();

}  // namespace minictk::sys
