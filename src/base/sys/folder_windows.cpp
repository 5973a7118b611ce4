#include <algorithm>
#include <ctime>

#include "base/sys/api_windows.hpp"
#include "base/sys/folder.hpp"

namespace minictk::sys {
namespace {

struct CloseSearch {
    void operator()(HANDLE search) const { FindClose(search); }
};
using Search = std::unique_ptr<void, CloseSearch>;

Search start_search(const std::wstring& pattern, WIN32_FIND_DATAW& found) {
    HANDLE search = FindFirstFileW(pattern.c_str(), &found);
    return Search(search != INVALID_HANDLE_VALUE ? search : nullptr);
}

bool was_missing() {
    const auto code = GetLastError();
    return code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND || code == ERROR_DIRECTORY ||
           code == ERROR_INVALID_NAME;
}

/// Junctions and symbolic links count as links. Other reparse points, such as OneDrive's, do not.
bool is_link(const std::wstring& name, DWORD attributes) {
    WIN32_FIND_DATAW found{};
    return (attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 && start_search(name, found) &&
           IsReparseTagNameSurrogate(found.dwReserved0) != 0;
}

/// Clears the read-only attribute, which would keep the file from being deleted or replaced. Returns the
/// previous attributes.
DWORD make_writable(const std::wstring& name) {
    const auto attributes = GetFileAttributesW(name.c_str());
    if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_READONLY) != 0) {
        SetFileAttributesW(name.c_str(), attributes & ~DWORD{FILE_ATTRIBUTE_READONLY});
    }
    return attributes;
}

Path without_prefix(const std::wstring& name) {
    if (name.starts_with(LR"(\\?\UNC\)")) return L'\\' + name.substr(7);
    return name.starts_with(LR"(\\?\)") ? name.substr(4) : name;
}

Error unsupported(std::string_view action, const Path& path) {
    return failure(action, path, std::make_error_code(std::errc::operation_not_supported));
}

}  // namespace

Status status(const Path& path) {
    const auto name = extended(path);
    WIN32_FILE_ATTRIBUTE_DATA data{};
    if (GetFileAttributesExW(name.c_str(), GetFileExInfoStandard, &data) == FALSE) {
        if (was_missing()) return {};
        throw failure("access", path, last_error());
    }
    const auto type = is_link(name, data.dwFileAttributes)                      ? Status::Type::link
                      : (data.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? Status::Type::folder
                                                                                : Status::Type::file;
    return {.type = type,
            .executable = true,
            .size = (std::uint64_t{data.nFileSizeHigh} << 32U) | data.nFileSizeLow,
            .mtime = from_file_time(data.ftLastWriteTime)};
}

bool is_same(const Path& one, const Path& other) {
    const auto first = open_existing(one);
    const auto second = open_existing(other);
    return first && second && is_same_object(first.get(), second.get());
}

std::vector<std::string> list(const Path& folder) {
    WIN32_FIND_DATAW found{};
    const auto search = start_search(extended(folder / "*"), found);
    if (!search && was_missing()) return {};
    if (!search) throw failure("list", folder, last_error());
    std::vector<std::string> names;
    do {
        auto name = narrow(found.cFileName);
        if (name != "." && name != "..") names.push_back(std::move(name));
    } while (FindNextFileW(search.get(), &found) != FALSE);
    std::ranges::sort(names);
    return names;
}

std::string read_link(const Path& path) {
    return text(real_path(path));
}

Path real_path(const Path& path) {
    auto full = without_prefix(extended(path.empty() ? "." : path));
    if (!full.has_filename()) full = full.parent_path();
    if (const auto handle = open_existing(full)) {
        std::wstring name(GetFinalPathNameByHandleW(handle.get(), nullptr, 0, 0), L'\0');
        name.resize(GetFinalPathNameByHandleW(handle.get(), name.data(), static_cast<DWORD>(name.size()), 0));
        return name.empty() ? full : without_prefix(name);
    }
    return full.has_relative_path() ? real_path(full.parent_path()) / full.filename() : full;
}

bool has_trusted_owner(const Path& /*path*/, const Path& /*folder*/) {
    return true;
}

bool can_write(const Path& /*folder*/) {
    return true;
}

bool is_stream(const Path& path) {
    return extended(path).starts_with(LR"(\\.\)");  // such as NUL, or a named pipe
}

// A mounted volume shows as a link, and links are never entered.
bool is_mount_point(const Path& /*folder*/) {
    return false;
}

std::vector<std::string> mounts_below(const Path& /*folder*/) {
    return {};
}

std::optional<Space> space(const Path& path) {
    ULARGE_INTEGER available{};
    ULARGE_INTEGER total{};
    if (GetDiskFreeSpaceExW(extended(path / "").c_str(), &available, &total, nullptr) == FALSE)
        return std::nullopt;
    return Space{.total = total.QuadPart, .free = available.QuadPart};
}

std::error_code try_make_folder(const Path& path) {
    const auto error = error_unless(CreateDirectoryW(extended(path).c_str(), nullptr));
    return error.value() == ERROR_ALREADY_EXISTS && sys::status(path).is_folder() ? std::error_code() : error;
}

// Making a link on Windows needs a privilege, so the layout has no links when minictk runs there.
void make_link(const std::string& /*target*/, const Path& path) {
    throw unsupported("create the link", path);
}

std::error_code try_hard_link(const Path& from, const Path& to) {
    return error_unless(CreateHardLinkW(extended(to).c_str(), extended(from).c_str(), nullptr));
}

std::error_code try_move(const Path& from, const Path& to) {
    const auto source = extended(from);
    const auto target = extended(to);
    return while_busy([&] {
        make_writable(target);
        return MoveFileExW(source.c_str(), target.c_str(), MOVEFILE_REPLACE_EXISTING);
    });
}

void touch(const Path& path) {
    const auto now = to_file_time(std::chrono::seconds(std::time(nullptr)));
    if (const auto handle = open_existing(path, FILE_WRITE_ATTRIBUTES))
        SetFileTime(handle.get(), nullptr, nullptr, &now);
}

// These two need do nothing: NTFS journals changes to folders itself, and a new file inherits its
// folder's permissions.
void sync_folder(const Path& /*folder*/) {}
void copy_permissions(const Path& /*from*/, const Path& /*to*/) {}

bool open_up(const Path& /*folder*/) {
    return false;
}

bool can_copy_permissions(const Path& /*folder*/) {
    return true;
}

void require_unused(const Path& path) {
    // A loaded program or DLL cannot be opened for writing, and gives a sharing violation. Other failures are
    // ignored here, since the move that follows reports them.
    const auto error = while_busy([&] {
        return open_existing(path, GENERIC_WRITE) || GetLastError() != ERROR_SHARING_VIOLATION ? TRUE : FALSE;
    });
    if (error) throw failure("replace", path, error);
}

std::error_code try_remove_file(const Path& path) {
    const auto name = extended(path);
    const auto attributes = make_writable(name);
    const bool is_folder_link =
        attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
    return while_busy(
        [&] { return is_folder_link ? RemoveDirectoryW(name.c_str()) : DeleteFileW(name.c_str()); });
}

std::error_code try_remove_empty_folder(const Path& path) {
    const auto name = extended(path);
    if (is_link(name, make_writable(name))) return std::make_error_code(std::errc::not_a_directory);
    return error_unless(RemoveDirectoryW(name.c_str()));
}

bool can_exchange(const Path& /*folder*/, const Path& /*scratch*/) {
    return false;
}

void exchange(const Path& /*fresh*/, const Path& folder) {
    throw unsupported("swap the new tree with", folder);
}

bool links_may_copy(const Path& /*folder*/) {
    return false;
}

}  // namespace minictk::sys
