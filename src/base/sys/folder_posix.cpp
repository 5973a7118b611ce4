#include <dirent.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>

#include "base/limits.hpp"
#include "base/sys/errno_posix.hpp"
#include "base/sys/file.hpp"
#include "base/sys/folder.hpp"
#include "base/text/text.hpp"

namespace minictk::sys {
namespace {

std::error_code try_exchange(const Path& one, const Path& other) {
    constexpr unsigned rename_exchange = 2;  // musl has neither the constant nor a wrapper
    return error_unless(
        ::syscall(SYS_renameat2, AT_FDCWD, one.c_str(), AT_FDCWD, other.c_str(), rename_exchange) == 0);
}

Path follow_links(const Path& path, int hops) {
    Path result;
    for (const auto& name : path) {
        if (name.empty() || name == ".") continue;
        result = name == ".." ? result.parent_path() : result / name;
        if (!sys::status(result).is_link()) continue;
        if (hops == 0)
            throw failure("resolve", path, std::make_error_code(std::errc::too_many_symbolic_link_levels));
        result = follow_links(result.parent_path() / read_link(result), --hops);
    }
    return result;
}

void search_for_mounts(const Path& root, const Path& folder, std::vector<std::string>& found) {
    if (::access((root / folder).c_str(), R_OK | X_OK) != 0) return;
    for (const auto& name : list(root / folder)) {
        if (!sys::status(root / folder / name).is_folder()) continue;
        if (is_mount_point(root / folder / name)) {
            found.push_back(folder / name);
        } else {
            search_for_mounts(root, folder / name, found);
        }
    }
}

}  // namespace

Status status(const Path& path) {
    struct stat info {};
    if (::lstat(path.c_str(), &info) != 0) {
        if (errno == ENOENT || errno == ENOTDIR) return {};
        throw failure("access", path, last_error());
    }
    const auto type = S_ISREG(info.st_mode)   ? Status::Type::file
                      : S_ISDIR(info.st_mode) ? Status::Type::folder
                      : S_ISLNK(info.st_mode) ? Status::Type::link
                                              : Status::Type::other;
    return {.type = type,
            .executable = (info.st_mode & S_IXUSR) != 0,
            .writable = (info.st_mode & S_IWUSR) != 0,
            .size = static_cast<std::uint64_t>(info.st_size),
            .mtime = info.st_mtime};
}

bool is_same(const Path& one, const Path& other) {
    std::error_code ignored;
    return std::filesystem::equivalent(one, other, ignored);
}

std::vector<std::string> list(const Path& folder) {
    reserve_standard_streams();
    const std::unique_ptr<DIR, int (*)(DIR*)> stream(::opendir(folder.c_str()), ::closedir);
    if (!stream && (errno == ENOENT || errno == ENOTDIR)) return {};
    if (!stream) throw failure("list", folder, last_error());
    std::vector<std::string> names;
    while (const dirent* entry = ::readdir(stream.get())) {
        const std::string_view name = entry->d_name;
        if (name != "." && name != "..") names.emplace_back(name);
    }
    std::ranges::sort(names);
    return names;
}

std::string read_link(const Path& path) {
    std::error_code error;
    const auto target = std::filesystem::read_symlink(path, error);
    if (error) throw failure("read the link", path, error);
    return target.native();
}

Path real_path(const Path& path) {
    return follow_links(path.is_absolute() ? path : std::filesystem::current_path() / path,
                        limits::link_hops);
}

bool has_trusted_owner(const Path& path, const Path& folder) {
    struct stat link {};
    struct stat file {};
    struct stat place {};
    if (::lstat(path.c_str(), &link) != 0 || ::stat(path.c_str(), &file) != 0 ||
        ::stat(folder.c_str(), &place) != 0)
        throw failure("read", path, last_error());
    const auto is_trusted = [&](uid_t owner) {
        return owner == 0 || owner == ::geteuid() || owner == place.st_uid;
    };
    return is_trusted(link.st_uid) && is_trusted(file.st_uid);
}

bool can_write(const Path& folder) {
    if (::access(folder.c_str(), W_OK | X_OK) == 0) return true;
    return errno == ENOENT && can_write(std::filesystem::absolute(folder).parent_path());
}

bool is_stream(const Path& path) {
    struct stat info {};
    if (::stat(path.c_str(), &info) != 0 || S_ISDIR(info.st_mode)) return false;
    const auto& name = path.native();
    return !S_ISREG(info.st_mode) || name.starts_with("/dev/fd/") || name.starts_with("/dev/std") ||
           name.starts_with("/proc/");
}

bool is_mount_point(const Path& folder) {
    // Renaming "." always fails, but the kernel first checks that both names are on the same mount, and
    // gives EXDEV if they are not. Unlike comparing device numbers, this finds bind mounts too, and it
    // needs no /proc.
    return try_move(folder / ".." / ".", folder / ".") == std::errc::cross_device_link;
}

std::vector<std::string> mounts_below(const Path& folder) {
    const Path table = "/proc/self/mountinfo";
    std::vector<std::string> mounts;
    if (!is_present(table)) {
        search_for_mounts(folder, {}, mounts);
        return mounts;
    }
    const auto start = (folder / "").native();
    for (const auto& line : split(read_file(table, limits::index_bytes), "\n")) {
        auto point = split(line, " ").at(4);
        point = replace_all(replace_all(replace_all(point, "\\040", " "), "\\011", "\t"), "\\012", "\n");
        point = replace_all(point, "\\134", "\\");
        if (point.starts_with(start) && point != start) mounts.push_back(point.substr(start.size()));
    }
    return mounts;
}

std::optional<Space> space(const Path& path) {
    struct statvfs info {};
    // Some network and memory file systems report a size of zero.
    if (::statvfs(path.c_str(), &info) != 0 || info.f_blocks == 0) return std::nullopt;
    // Blocks are counted in units of `f_frsize`. `f_bsize` is only the preferred size of a transfer.
    const std::uint64_t block = info.f_frsize;
    return Space{.total = info.f_blocks * block,
                 .free = (::geteuid() == 0 ? info.f_bfree : info.f_bavail) * block};
}

std::error_code try_make_folder(const Path& path) {
    const auto error = error_unless(::mkdir(path.c_str(), 0777) == 0);
    return error == std::errc::file_exists && sys::status(path).is_folder() ? std::error_code() : error;
}

void make_link(const std::string& target, const Path& path) {
    if (::symlink(target.c_str(), path.c_str()) != 0) throw failure("create the link", path, last_error());
}

std::error_code try_hard_link(const Path& from, const Path& to) {
    return error_unless(::linkat(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), 0) == 0);
}

std::error_code try_move(const Path& from, const Path& to) {
    return error_unless(std::rename(from.c_str(), to.c_str()) == 0);
}

void touch(const Path& path) {
    ::utimensat(AT_FDCWD, path.c_str(), nullptr, AT_SYMLINK_NOFOLLOW);
}

void sync_folder(const Path& folder) {
    std::error_code ignored;
    if (auto opened = File::try_open(folder, File::Access::read, ignored)) opened->sync();
}

void copy_permissions(const Path& from, const Path& to) {
    struct stat info {};
    if (::lstat(from.c_str(), &info) != 0) return;
    // Only root can change a file's owner. If that fails, only the group is copied, which any member of
    // the group may do.
    for (const auto owner : {info.st_uid, static_cast<uid_t>(-1)}) {
        if (::lchown(to.c_str(), owner, info.st_gid) == 0) break;
    }
    std::array<char, 4096> access_list{};
    for (const char* name : {"system.posix_acl_access", "system.posix_acl_default"}) {
        if (const auto size = ::lgetxattr(from.c_str(), name, access_list.data(), access_list.size());
            size > 0) {
            ::lsetxattr(to.c_str(), name, access_list.data(), static_cast<std::size_t>(size), 0);
        } else {
            ::lremovexattr(to.c_str(), name);
        }
    }
    ::chmod(to.c_str(), info.st_mode & 07777U);
}

bool can_copy_permissions(const Path& folder) {
    struct stat info {};
    if (::geteuid() == 0 || ::lstat(folder.c_str(), &info) != 0 || info.st_uid != ::geteuid()) return true;
    std::vector<gid_t> groups(static_cast<std::size_t>(std::max(0, ::getgroups(0, nullptr))));
    if (::getgroups(static_cast<int>(groups.size()), groups.data()) < 0) groups.clear();
    return info.st_gid == ::getegid() || std::ranges::count(groups, info.st_gid) != 0;
}

bool open_up(const Path& path) {
    struct stat info {};
    if (::lstat(path.c_str(), &info) != 0 || S_ISLNK(info.st_mode)) return false;
    const mode_t rights = S_ISDIR(info.st_mode) ? S_IRWXU : S_IWUSR;
    return (info.st_mode & rights) != rights && ::chmod(path.c_str(), (info.st_mode & 07777U) | rights) == 0;
}

void require_unused(const Path& /*path*/) {}

std::error_code try_remove_file(const Path& path) {
    return error_unless(::unlink(path.c_str()) == 0);
}

std::error_code try_remove_empty_folder(const Path& path) {
    return error_unless(::rmdir(path.c_str()) == 0);
}

bool can_exchange(const Path& folder, const Path& scratch) {
    const Temporary probe(scratch / "probe");
    const Path one = probe.path() / "1";
    const Path other = probe.path() / "2";
    if (try_make_folder(probe.path()) || try_make_folder(one) || try_make_folder(other)) return false;
    if (try_exchange(one, other)) return false;

    // A swap must not change the folder's owner or group.
    struct stat ours {};
    struct stat theirs {};
    if (::stat(one.c_str(), &ours) != 0 || ::stat(folder.c_str(), &theirs) != 0) return false;
    if (ours.st_uid != theirs.st_uid || ours.st_gid != theirs.st_gid) return false;

    // This rename always fails, since the probe is not empty. The kernel checks for emptiness last, so a "not
    // empty" error shows that no mount point, lower overlay layer or permission would stop a real swap.
    const auto error = try_move(folder, probe.path());
    return error == std::errc::directory_not_empty || error == std::errc::file_exists;
}

void exchange(const Path& fresh, const Path& folder) {
    if (const auto error = try_exchange(fresh, folder))
        throw failure("swap the new tree with", folder, error);
}

bool links_may_copy(const Path& folder) {
    struct statfs info {};
    return ::statfs(folder.c_str(), &info) == 0 && info.f_type == OVERLAYFS_SUPER_MAGIC;
}

}  // namespace minictk::sys
