#include <dirent.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <memory>

#include "model/limits.hpp"
#include "model/text.hpp"
#include "sys/errno_posix.hpp"
#include "sys/file.hpp"
#include "sys/folder.hpp"

namespace minictk::sys {
namespace {

std::error_code try_exchange(const Path& one, const Path& other) {
    constexpr unsigned rename_exchange = 2;  // musl has neither the constant nor a wrapper
    return error_unless(
        ::syscall(SYS_renameat2, AT_FDCWD, one.c_str(), AT_FDCWD, other.c_str(), rename_exchange) == 0);
}

Path resolve_within(const Path& path, int hops) {
    Path result;
    for (const auto& name : path) {
        if (name.empty() || name == ".") continue;
        result = name == ".." ? result.parent_path() : result / name;
        if (!sys::status(result).is_link()) continue;
        if (hops == 0)
            throw failure("resolve", path, std::make_error_code(std::errc::too_many_symbolic_link_levels));
        result = resolve_within(result.parent_path() / read_link(result), --hops);
    }
    return result;
}

struct CloseFolder {
    void operator()(DIR* folder) const { ::closedir(folder); }
};

}  // namespace

Status status(const Path& path) {
    struct stat info {};
    if (::lstat(path.c_str(), &info) != 0) {
        if (errno == ENOENT || errno == ENOTDIR) return {};
        throw failure("look at", path, last_error());
    }
    const auto type = S_ISREG(info.st_mode)   ? Status::Type::file
                      : S_ISDIR(info.st_mode) ? Status::Type::folder
                      : S_ISLNK(info.st_mode) ? Status::Type::link
                                              : Status::Type::other;
    return {type, (info.st_mode & S_IXUSR) != 0, static_cast<std::uint64_t>(info.st_size), info.st_mtime};
}

bool is_same(const Path& one, const Path& other) {
    std::error_code ignored;
    return std::filesystem::equivalent(one, other, ignored);
}

std::vector<std::string> list(const Path& folder) {
    const std::unique_ptr<DIR, CloseFolder> stream(::opendir(folder.c_str()));
    if (!stream && (errno == ENOENT || errno == ENOTDIR)) return {};
    if (!stream) throw failure("list", folder, last_error());
    std::vector<std::string> names;
    while (const dirent* entry = ::readdir(stream.get())) {
        const std::string_view name = entry->d_name;
        if (name != "." && name != "..") names.emplace_back(name);
    }
    std::sort(names.begin(), names.end());
    return names;
}

std::string read_link(const Path& path) {
    std::error_code error;
    const auto target = std::filesystem::read_symlink(path, error);
    if (error) throw failure("read the link", path, error);
    return target.native();
}

Path resolve(const Path& path) {
    return resolve_within(path.is_absolute() ? path : std::filesystem::current_path() / path,
                          limits::link_hops);
}

std::vector<std::string> mounts_below(const Path& folder) {
    const Path table = "/proc/self/mountinfo";
    if (!is_present(table)) return {};
    const auto start = (folder / "").native();
    std::vector<std::string> mounts;
    for (const auto& line : split(read_file(table, limits::index_bytes), "\n")) {
        auto point = split(line, " ").at(4);
        point = replace_all(replace_all(replace_all(point, "\\040", " "), "\\011", "\t"), "\\012", "\n");
        point = replace_all(point, "\\134", "\\");
        if (point.starts_with(start) && point != start) mounts.push_back(point.substr(start.size()));
    }
    return mounts;
}

std::optional<std::uint64_t> free_space(const Path& path) {
    struct statfs info {};
    // Some network and memory file systems report a size of zero.
    if (::statfs(path.c_str(), &info) != 0 || info.f_blocks == 0) return std::nullopt;
    return static_cast<std::uint64_t>(::geteuid() == 0 ? info.f_bfree : info.f_bavail) *
           static_cast<std::uint64_t>(info.f_bsize);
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

    // A swap must not hand the folder to another owner or group.
    struct stat ours {};
    struct stat theirs {};
    if (::stat(one.c_str(), &ours) != 0 || ::stat(folder.c_str(), &theirs) != 0) return false;
    if (ours.st_uid != theirs.st_uid || ours.st_gid != theirs.st_gid) return false;

    // Renaming onto a folder that is not empty always fails, but the kernel looks for that last: after mount
    // points, lower overlay layers and permissions.
    const auto error = try_move(folder, probe.path());
    return error == std::errc::directory_not_empty || error == std::errc::file_exists;
}

void exchange(const Path& fresh, const Path& folder) {
    struct stat info {};
    if (::stat(folder.c_str(), &info) != 0 || ::chmod(fresh.c_str(), info.st_mode & 07777U) != 0) {
        throw failure("copy the permissions of", folder, last_error());
    }
    if (const auto error = try_exchange(fresh, folder))
        throw failure("swap the new tree with", folder, error);
}

bool links_may_copy(const Path& folder) {
    struct statfs info {};
    return ::statfs(folder.c_str(), &info) == 0 && info.f_type == OVERLAYFS_SUPER_MAGIC;
}

}  // namespace minictk::sys
