#include "base/sys/api_windows.hpp"
// winioctl.h needs windows.h first.
#include <winioctl.h>

#include <algorithm>
#include <utility>

#include "base/sys/file.hpp"

namespace minictk::sys {
namespace {

HANDLE os(std::intptr_t handle) {
    return reinterpret_cast<HANDLE>(handle);
}

OVERLAPPED at(std::uint64_t offset) {
    OVERLAPPED place{};
    place.Offset = static_cast<DWORD>(offset);
    place.OffsetHigh = static_cast<DWORD>(offset >> 32U);
    return place;
}

DWORD at_most_a_call(std::size_t size) {
    return static_cast<DWORD>(std::min<std::size_t>(size, 1U << 30U));
}

std::size_t read_some(HANDLE handle, const Path& path, std::span<char> buffer, OVERLAPPED* place) {
    DWORD count = 0;
    if (ReadFile(handle, buffer.data(), at_most_a_call(buffer.size()), &count, place) != FALSE) return count;
    if (GetLastError() == ERROR_HANDLE_EOF || GetLastError() == ERROR_BROKEN_PIPE) return 0;
    throw failure("read", path, last_error());
}

std::size_t write_some(HANDLE handle, const Path& path, std::string_view bytes, OVERLAPPED* place) {
    DWORD count = 0;
    if (WriteFile(handle, bytes.data(), at_most_a_call(bytes.size()), &count, place) != FALSE) return count;
    throw failure("write", path, last_error());
}

}  // namespace

// Windows never gives a file the handle of a closed stream.
void reserve_standard_streams() {}

std::optional<File> File::try_open(const Path& path, Access access, std::error_code& error) {
    const bool reads = access == Access::read;
    const bool appends = access == Access::append;
    const bool updates = access == Access::update;
    const DWORD rights = reads ? GENERIC_READ : appends ? FILE_APPEND_DATA : GENERIC_READ | GENERIC_WRITE;
    const DWORD creation = reads ? OPEN_EXISTING : updates || appends ? OPEN_ALWAYS : CREATE_NEW;
    HANDLE handle =
        CreateFileW(extended(path).c_str(), rights, share_all, nullptr, creation,
                    reads || appends ? FILE_ATTRIBUTE_NORMAL : FILE_FLAG_OPEN_REPARSE_POINT, nullptr);
    if (handle == INVALID_HANDLE_VALUE) {
        error = last_error();
        return std::nullopt;
    }
    // Makes the file sparse. Otherwise, when a download writes past the end of the file, NTFS first fills the
    // gap with zeros.
    DWORD ignored = 0;
    if (updates) DeviceIoControl(handle, FSCTL_SET_SPARSE, nullptr, 0, nullptr, 0, &ignored, nullptr);
    return File(reinterpret_cast<std::intptr_t>(handle), path);
}

std::error_code File::release() noexcept {
    return error_unless(CloseHandle(os(std::exchange(handle_, closed))));
}

std::uint64_t File::size() const {
    LARGE_INTEGER size{};
    if (GetFileSizeEx(os(handle_), &size) == FALSE) throw failure("read", path_, last_error());
    return static_cast<std::uint64_t>(size.QuadPart);
}

std::size_t File::read(std::span<char> buffer) {
    return read_some(os(handle_), path_, buffer, nullptr);
}

std::size_t File::read_at(std::uint64_t offset, std::span<char> buffer) const {
    auto place = at(offset);
    return read_some(os(handle_), path_, buffer, &place);
}

void File::write(std::string_view bytes) {
    while (!bytes.empty()) bytes.remove_prefix(write_some(os(handle_), path_, bytes, nullptr));
}

void File::write_at(std::uint64_t offset, std::string_view bytes) {
    while (!bytes.empty()) {
        auto place = at(offset);
        const auto count = write_some(os(handle_), path_, bytes, &place);
        bytes.remove_prefix(count);
        offset += count;
    }
}

void File::expect_size(std::uint64_t /*size*/) const {}

bool File::try_clone(
    const File& /*source*/) const {  // NOLINT(readability-convert-member-functions-to-static)
    return false;
}

std::pair<std::uint64_t, std::uint64_t> File::storage() const {
    BY_HANDLE_FILE_INFORMATION info{};
    if (GetFileInformationByHandle(os(handle_), &info) == FALSE) throw failure("read", path_, last_error());
    return {info.dwVolumeSerialNumber, (std::uint64_t{info.nFileIndexHigh} << 32U) | info.nFileIndexLow};
}

void File::resize(std::uint64_t size) {
    FILE_END_OF_FILE_INFO end{};
    end.EndOfFile.QuadPart = static_cast<LONGLONG>(size);
    if (SetFileInformationByHandle(os(handle_), FileEndOfFileInfo, &end, sizeof end) == FALSE)
        throw failure("write", path_, last_error());
}

void File::set_mtime(Time time) {
    const auto written = to_file_time(time);
    if (SetFileTime(os(handle_), nullptr, nullptr, &written) == FALSE)
        throw failure("set the time of", path_, last_error());
}

void File::sync() {
    if (FlushFileBuffers(os(handle_)) == FALSE && GetLastError() != ERROR_INVALID_FUNCTION)
        throw failure("write", path_, last_error());
}

void File::keep_across_exec() const {}

std::string File::heir() const {
    return {};
}

File::LockState File::try_lock(bool is_shared) {
    // Locks on Windows are mandatory and would block readers, so this locks a byte far past the
    // end of the file.
    auto place = at(std::uint64_t{1} << 40U);
    const DWORD flags = LOCKFILE_FAIL_IMMEDIATELY | (is_shared ? 0 : LOCKFILE_EXCLUSIVE_LOCK);
    if (LockFileEx(os(handle_), flags, 0, 1, 0, &place) != FALSE) return LockState::taken;
    if (GetLastError() == ERROR_LOCK_VIOLATION || GetLastError() == ERROR_IO_PENDING) return LockState::busy;
    throw failure("lock", path_, last_error());
}

bool File::is_at_path() const {
    const auto named = open_existing(path_);
    return named && is_same_object(os(handle_), named.get());
}

}  // namespace minictk::sys
