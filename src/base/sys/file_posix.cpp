#include <fcntl.h>
#include <linux/fiemap.h>
#include <linux/fs.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <utility>

#include "base/limits.hpp"
#include "base/sys/errno_posix.hpp"
#include "base/sys/file.hpp"
#include "base/text/text.hpp"

namespace minictk::sys {
namespace {

int fd(std::intptr_t handle) {
    return static_cast<int>(handle);
}

/// Returns the result of a system call, which is repeated if a signal interrupts it. Throws if it fails.
template <class Call>
std::size_t checked(std::string_view action, const Path& path, Call call) {
    for (;;) {
        if (const auto result = call(); result >= 0) return static_cast<std::size_t>(result);
        if (errno != EINTR) throw failure(action, path, last_error());
    }
}

}  // namespace

void reserve_standard_streams() {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
        if (::fcntl(stream, F_GETFD) != -1) continue;
        // The root folder exists even where /dev/null does not. If another thread has already filled the
        // stream, the new descriptor is not needed.
        if (const int filler = ::open("/", O_PATH | O_CLOEXEC); filler > STDERR_FILENO) ::close(filler);
    }
}

std::optional<File> File::try_open(const Path& path, Access access, std::error_code& error) {
    reserve_standard_streams();
    const int flags = access == Access::read     ? O_RDONLY
                      : access == Access::update ? O_RDWR | O_CREAT | O_NOFOLLOW
                      : access == Access::append ? O_WRONLY | O_CREAT | O_APPEND | O_NOCTTY
                                                 : O_WRONLY | O_CREAT | O_EXCL;
    // The kernel applies the umask to these modes. We cannot apply it ourselves, since reading the umask
    // means changing it.
    const int handle =
        ::open(path.c_str(), flags | O_CLOEXEC, access == Access::create_executable ? 0777 : 0666);
    if (handle >= 0) return File(handle, path);
    error = last_error();
    return std::nullopt;
}

std::error_code File::release() noexcept {
    return error_unless(::close(fd(std::exchange(handle_, closed))) == 0);
}

std::uint64_t File::size() const {
    struct stat info {};
    checked("read", path_, [&] { return ::fstat(fd(handle_), &info); });
    return static_cast<std::uint64_t>(info.st_size);
}

std::size_t File::read(std::span<char> buffer) {
    return checked("read", path_, [&] { return ::read(fd(handle_), buffer.data(), buffer.size()); });
}

std::size_t File::read_at(std::uint64_t offset, std::span<char> buffer) const {
    return checked("read", path_, [&] {
        return ::pread(fd(handle_), buffer.data(), buffer.size(), static_cast<off_t>(offset));
    });
}

void File::write(std::string_view bytes) {
    while (!bytes.empty()) {
        bytes.remove_prefix(
            checked("write", path_, [&] { return ::write(fd(handle_), bytes.data(), bytes.size()); }));
    }
}

void File::write_at(std::uint64_t offset, std::string_view bytes) {
    while (!bytes.empty()) {
        const auto count = checked("write", path_, [&] {
            return ::pwrite(fd(handle_), bytes.data(), bytes.size(), static_cast<off_t>(offset));
        });
        bytes.remove_prefix(count);
        offset += count;
    }
}

// Preallocating saves a third of the cost of writing on ext4. On other file systems it can do harm: btrfs
// would stop compressing the file.
void File::expect_size(std::uint64_t size) const {
    constexpr int ext4_magic = 0xEF53;
    struct statfs disk {};
    if (size >= limits::mib && ::fstatfs(fd(handle_), &disk) == 0 && disk.f_type == ext4_magic)
        ::fallocate(fd(handle_), FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(size));
}

bool File::try_clone(const File& source) const {
    return ::ioctl(fd(handle_), FICLONE, fd(source.handle_)) == 0;
}

std::pair<std::uint64_t, std::uint64_t> File::storage() const {
    alignas(fiemap) std::array<std::byte, sizeof(fiemap) + sizeof(fiemap_extent)> buffer{};
    auto* map = reinterpret_cast<fiemap*>(buffer.data());
    map->fm_length = FIEMAP_MAX_OFFSET;
    map->fm_extent_count = 1;
    // musl's `ioctl` takes the request as an int, which FS_IOC_FIEMAP does not fit in, so this
    // uses `syscall`.
    if (::syscall(SYS_ioctl, fd(handle_), FS_IOC_FIEMAP, map) == 0 &&
        (map->fm_extents[0].fe_flags & FIEMAP_EXTENT_SHARED) != 0)
        return {0, map->fm_extents[0].fe_physical};
    struct stat info {};
    checked("read", path_, [&] { return ::fstat(fd(handle_), &info); });
    return {info.st_dev, info.st_ino};
}

void File::resize(std::uint64_t size) {
    checked("write", path_, [&] { return ::ftruncate(fd(handle_), static_cast<off_t>(size)); });
}

void File::set_mtime(Time time) {
    const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
    const std::array<timespec, 2> times{{{.tv_sec = 0, .tv_nsec = UTIME_OMIT},
                                         {.tv_sec = seconds.count(), .tv_nsec = (time - seconds).count()}}};
    checked("set the time of", path_, [&] { return ::futimens(fd(handle_), times.data()); });
}

void File::sync() {
    // Some FUSE file systems have no way to sync.
    checked("write", path_,
            [&] { return ::fsync(fd(handle_)) == 0 || errno == EINVAL || errno == ENOSYS ? 0 : -1; });
}

// Converts the `flock` into a record lock. Both survive `exec`, but a child of `fork` inherits
// only a `flock`.
void File::keep_across_exec() const {
    struct flock whole {};
    whole.l_type = F_RDLCK;
    if (::fcntl(fd(handle_), F_SETLK, &whole) == 0) ::flock(fd(handle_), LOCK_UN);
    ::fcntl(fd(handle_), F_SETFD, 0);
}

std::string File::heir() const {
    struct flock whole {};
    whole.l_type = F_WRLCK;
    // Only a read lock counts, because on NFS F_GETLK also reports our own exclusive `flock`.
    if (::fcntl(fd(handle_), F_GETLK, &whole) != 0 || whole.l_type != F_RDLCK) return {};
    if (whole.l_pid <= 0) return "a process in another container or on another machine";
    std::string name;
    std::getline(std::ifstream(fmt::format("/proc/{}/comm", whole.l_pid)), name);
    return fmt::format("process {}{}", whole.l_pid, name.empty() ? "" : " (" + name + ')');
}

File::LockState File::try_lock(bool is_shared) {
    if (::flock(fd(handle_), (is_shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0)
        return is_shared || heir().empty() ? LockState::taken : LockState::busy;
    if (errno == EWOULDBLOCK || errno == EINTR) return LockState::busy;
    if (errno == EBADF && !is_shared) return LockState::unwritable;
    // Some cluster file systems have no locks. minictk works there if only one run is active at a time, so
    // the lock counts as taken.
    if (errno == ENOSYS || errno == EOPNOTSUPP || errno == ENOLCK) return LockState::taken;
    throw failure("lock", path_, last_error());
}

bool File::is_at_path() const {
    struct stat held {};
    struct stat named {};
    return ::fstat(fd(handle_), &held) == 0 && ::stat(path_.c_str(), &named) == 0 &&
           held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

}  // namespace minictk::sys
