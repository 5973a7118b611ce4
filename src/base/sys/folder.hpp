#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/sys/path.hpp"

// Making, moving and removing files and folders. Nothing here follows a link in the last name of a path
// unless it says so. A function whose name starts with `try_` returns its error instead of throwing it.
namespace minictk::sys {

struct Status {
    enum class Type { missing, file, link, folder, other };

    Type type = Type::missing;
    bool executable = false;  ///< always true on Windows, which has no such bit
    bool writable = true;     ///< for its owner
    std::uint64_t size = 0;
    std::int64_t mtime = 0;

    [[nodiscard]] bool exists() const { return type != Type::missing; }
    [[nodiscard]] bool is_file() const { return type == Type::file; }
    [[nodiscard]] bool is_link() const { return type == Type::link; }
    [[nodiscard]] bool is_folder() const { return type == Type::folder; }
};

Status status(const Path& path);
/// As `status(path).exists()`, but false where that would throw.
bool is_present(const Path& path) noexcept;
/// Returns true if both paths exist and, with links followed, are the same file or folder.
bool is_same(const Path& one, const Path& other);
/// Returns true if the file belongs to this user, to root or to the owner of `folder`. If `path` is a link,
/// the link must pass the same test. Always true on Windows.
bool has_trusted_owner(const Path& path, const Path& folder);
/// Returns true if this user can add files to the folder, or can create it if it is missing. Always
/// true on Windows.
bool can_write(const Path& folder);
/// Returns the sorted names in the folder, or an empty list if the folder is missing.
std::vector<std::string> list(const Path& folder);
std::string read_link(const Path& path);
/// Returns the absolute path with every link resolved, including links whose targets do not exist yet.
Path real_path(const Path& path);
/// Returns true if `path` is `folder` or is inside it, either as written or once links and bind
/// mounts are resolved.
bool lies_in(const Path& path, const Path& folder);
/// Returns true if `path` names a device, a FIFO or an open descriptor such as /dev/stdout. Such a path must
/// be written to directly, and never replaced with a file.
bool is_stream(const Path& path);
/// Returns true if the folder is a mount point. Bind mounts count.
bool is_mount_point(const Path& folder);
/// Returns the mount points strictly below `folder`, relative to it. `folder` must be a resolved path.
std::vector<std::string> mounts_below(const Path& folder);

struct Space {
    std::uint64_t total = 0;
    std::uint64_t free = 0;
};
/// The space on the file system that holds `path`, if it is known.
std::optional<Space> space(const Path& path);

/// A folder that is already there is no error.
std::error_code try_make_folder(const Path& path);
/// Makes the parents too, and returns the folders that it made, outermost first.
std::vector<Path> make_folders(const Path& path);
void make_link(const std::string& target, const Path& path);
std::error_code try_hard_link(const Path& from, const Path& to);
/// Replaces a file at `to`. On Windows it waits a few seconds if a virus scanner has the file open.
std::error_code try_move(const Path& from, const Path& to);
void move(const Path& from, const Path& to);
/// Best effort: sets the file's times to now, to mark it as used.
void touch(const Path& path);
/// Flushes a folder's entries to disk, so that they survive a power cut.
void sync_folder(const Path& folder);
/// Best effort: gives `to` the mode, group, owner and access lists of `from`.
void copy_permissions(const Path& from, const Path& to);
/// Returns false if this user owns the folder but is not in its group, so that `copy_permissions` could not
/// give that group to another folder.
bool can_copy_permissions(const Path& folder);
/// Gives the owner full access to a folder, or write access to a file. Returns whether the mode changed.
bool open_up(const Path& path);

/// Throws if a running program keeps the file from being deleted, which happens only on Windows.
void require_unused(const Path& path);
std::error_code try_remove_file(const Path& path);
std::error_code try_remove_empty_folder(const Path& path);
/// The one function that deletes trees. It removes as much as it can, never follows a link or enters a mount
/// point, and returns whether `path` is gone.
bool remove_tree(const Path& path) noexcept;

/// Returns true if `exchange` can swap `folder` with a folder made in `scratch`. `scratch` must be beside
/// `folder`. It finds out by trying, and changes nothing.
bool can_exchange(const Path& folder, const Path& scratch);
/// Swaps two folders in one step.
void exchange(const Path& fresh, const Path& folder);
/// Whether making a hard link to a file below `folder` may copy the file, as on an overlay file system.
bool links_may_copy(const Path& folder);

/// A file name that no other process will choose.
std::string unique_name();

/// Removes the file or tree at a path when this object goes out of scope.
class Temporary {
public:
    explicit Temporary(Path path) : path_(std::move(path)) {}
    Temporary(const Temporary&) = delete;
    Temporary& operator=(const Temporary&) = delete;
    ~Temporary() { remove_tree(path_); }

    [[nodiscard]] const Path& path() const { return path_; }

private:
    Path path_;
};

}  // namespace minictk::sys
