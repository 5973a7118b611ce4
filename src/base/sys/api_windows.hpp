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
/// Quotes an argument so that the C runtime parses it back unchanged. Backslashes are doubled only
/// before a quote.
std::string quote_argument(const std::string& argument);
/// Returns the `\\?\` form of a path, which is exempt from the 260-character limit whatever the
/// registry says.
std::wstring extended(const Path& path);

/// These convert between a `FILETIME` and the time since 1970. `from_file_time` returns seconds.
FILETIME to_file_time(std::chrono::nanoseconds time);
std::int64_t from_file_time(FILETIME time);

/// Opens a file or folder, following links. Null on failure.
Handle open_existing(const Path& path, DWORD access = 0);
bool is_same_object(HANDLE one, HANDLE other);

/// Retries `call` for up to five seconds while it fails with one of the errors that Windows gives when a
/// virus scanner has the file open.
std::error_code while_busy(const std::function<BOOL()>& call);

}  // namespace minictk::sys
