#pragma once

#include <windows.h>

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "base/sys/path.hpp"

// What the Windows sources share.
namespace minictk::sys {

inline constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

struct CloseWindowsHandle {
    void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, CloseWindowsHandle>;

std::error_code last_error();
std::error_code error_unless(BOOL succeeded);

std::wstring widen(std::string_view utf8);
std::string narrow(std::wstring_view wide);
/// A word of a command line as the C runtime reads it back: backslashes are doubled only before a quote.
std::string quote_argument(const std::string& argument);
/// The `\\?\` form of a path, which has no limit of 260 characters whatever the registry says.
std::wstring extended(const Path& path);

/// Between Windows' times and the time since 1970, which is read back in seconds.
FILETIME to_file_time(std::chrono::nanoseconds time);
std::int64_t from_file_time(FILETIME time);

/// Opens a file or folder, following links. Null on failure.
Handle open_existing(const Path& path, DWORD access = 0);
bool is_same_object(HANDLE one, HANDLE other);

/// Repeats `call` for up to five seconds while it fails as calls do when a virus scanner has the file open.
std::error_code while_busy(const std::function<BOOL()>& call);

}  // namespace minictk::sys
