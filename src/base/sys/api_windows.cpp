#include "base/sys/api_windows.hpp"

namespace minictk::sys {
namespace {

constexpr std::int64_t seconds_from_1601_to_1970 = 11'644'473'600;
constexpr std::int64_t ticks_per_second = 10'000'000;

}  // namespace

std::error_code last_error() {
    return {static_cast<int>(GetLastError()), std::system_category()};
}

std::error_code error_unless(BOOL succeeded) {
    return succeeded != FALSE ? std::error_code() : last_error();
}

std::wstring widen(std::string_view utf8) {
    std::wstring wide(utf8.size(), L'\0');
    const auto size = static_cast<int>(utf8.size());
    wide.resize(
        static_cast<std::size_t>(MultiByteToWideChar(CP_UTF8, 0, utf8.data(), size, wide.data(), size)));
    return wide;
}

std::string narrow(std::wstring_view wide) {
    std::string utf8(3 * wide.size(), '\0');
    utf8.resize(static_cast<std::size_t>(
        WideCharToMultiByte(CP_UTF8, 0, wide.data(), static_cast<int>(wide.size()), utf8.data(),
                            static_cast<int>(utf8.size()), nullptr, nullptr)));
    return utf8;
}

std::string quote_argument(const std::string& argument) {
    if (!argument.empty() && argument.find_first_of(" \t\n\"&|<>^") == std::string::npos) return argument;
    std::string result = "\"";
    std::size_t backslashes = 0;
    for (const char c : argument) {
        if (c == '"') result.append(backslashes + 1, '\\');
        backslashes = c == '\\' ? backslashes + 1 : 0;
        result += c;
    }
    return result.append(backslashes, '\\') + '"';
}

std::wstring extended(const Path& path) {
    std::wstring full(GetFullPathNameW(path.c_str(), 0, nullptr, nullptr), L'\0');
    full.resize(GetFullPathNameW(path.c_str(), static_cast<DWORD>(full.size()), full.data(), nullptr));
    if (full.empty() || full.starts_with(LR"(\\?\)") || full.starts_with(LR"(\\.\)")) return full;
    return full.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + full.substr(1) : LR"(\\?\)" + full;
}

FILETIME to_file_time(std::chrono::nanoseconds time) {
    const auto ticks =
        static_cast<std::uint64_t>(time.count() / 100 + seconds_from_1601_to_1970 * ticks_per_second);
    return {static_cast<DWORD>(ticks), static_cast<DWORD>(ticks >> 32U)};
}

std::int64_t from_file_time(FILETIME time) {
    const auto ticks = (std::uint64_t{time.dwHighDateTime} << 32U) | time.dwLowDateTime;
    return static_cast<std::int64_t>(ticks) / ticks_per_second - seconds_from_1601_to_1970;
}

Handle open_existing(const Path& path, DWORD access) {
    HANDLE handle = CreateFileW(extended(path).c_str(), access, share_all, nullptr, OPEN_EXISTING,
                                FILE_FLAG_BACKUP_SEMANTICS, nullptr);
    return Handle(handle != INVALID_HANDLE_VALUE ? handle : nullptr);
}

bool is_same_object(HANDLE one, HANDLE other) {
    BY_HANDLE_FILE_INFORMATION a{};
    BY_HANDLE_FILE_INFORMATION b{};
    return GetFileInformationByHandle(one, &a) != FALSE && GetFileInformationByHandle(other, &b) != FALSE &&
           a.dwVolumeSerialNumber == b.dwVolumeSerialNumber && a.nFileIndexHigh == b.nFileIndexHigh &&
           a.nFileIndexLow == b.nFileIndexLow;
}

std::error_code while_busy(const std::function<BOOL()>& call) {
    for (DWORD pause = 5;; pause *= 2) {
        const auto error = error_unless(call());
        const auto code = static_cast<DWORD>(error.value());
        const bool is_busy =
            code == ERROR_SHARING_VIOLATION || code == ERROR_ACCESS_DENIED || code == ERROR_LOCK_VIOLATION;
        if (!is_busy || pause > 2560) return error;
        Sleep(pause);
    }
}

}  // namespace minictk::sys
