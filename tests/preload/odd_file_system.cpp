// Loaded into the program with LD_PRELOAD, this makes the local disk behave as the manuals say that NFS does,
// and shows on standard error when a file is synced or renamed.
#include <fcntl.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <string>

extern "C" {

/// An exclusive lock needs a descriptor that is open for writing.
int flock(int descriptor, int operation) noexcept {
    if ((operation & LOCK_EX) != 0 && (::fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY) {
        errno = EBADF;
        return -1;
    }
    return static_cast<int>(::syscall(SYS_flock, descriptor, operation));
}

/// One megabyte is free, on a file system that likes to transfer a megabyte at a time.
int statvfs(const char* /*path*/, struct statvfs* info) noexcept {
    *info = {};
    info->f_bsize = 1'000'000;
    info->f_frsize = 1000;
    info->f_blocks = info->f_bfree = info->f_bavail = 1000;
    return 0;
}

int fsync(int descriptor) {
    std::error_code ignored;
    const auto path = std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor), ignored);
    ::dprintf(STDERR_FILENO, "synced %s\n", path.c_str());
    return 0;
}

int rename(const char* from, const char* to) noexcept {
    ::dprintf(STDERR_FILENO, "renamed %s %s\n", from, to);
    return ::renameat(AT_FDCWD, from, AT_FDCWD, to);
}
}
