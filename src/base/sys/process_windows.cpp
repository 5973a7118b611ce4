#include "base/sys/api_windows.hpp"
// shellapi.h needs windows.h first.
#include <shellapi.h>

#include <array>
#include <cstdlib>
#include <ctime>

#include "base/sys/folder.hpp"
#include "base/sys/process.hpp"
#include "base/text/text.hpp"

namespace minictk::sys {
namespace {

std::atomic<bool> interrupted = false;

BOOL WINAPI on_console_event(DWORD event) {
    interrupted = true;
    // When the window is closed, the process ends as soon as this returns.
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(4000);
    return TRUE;
}

bool write_all(HANDLE handle, std::string_view bytes) {
    for (DWORD count = 0; !bytes.empty(); bytes.remove_prefix(count)) {
        if (WriteFile(handle, bytes.data(), static_cast<DWORD>(bytes.size()), &count, nullptr) == FALSE)
            return false;
    }
    return true;
}

/// Starts a child that writes to `output`. If `output` is null, the child shares this process's streams.
Handle start(const Path& program, const std::vector<std::string>& arguments, const Variables& environment,
             HANDLE output) {
    auto line = widen(quote_argument(text(program)));
    for (const auto& argument : arguments) line += L' ' + widen(quote_argument(argument));
    std::wstring variables;
    for (const auto& [name, value] : environment) variables += widen(name + '=' + value) + L'\0';
    variables += L'\0';

    STARTUPINFOW startup{sizeof startup};
    startup.dwFlags = STARTF_USESTDHANDLES;
    startup.hStdInput = GetStdHandle(STD_INPUT_HANDLE);
    startup.hStdOutput = output != nullptr ? output : GetStdHandle(STD_OUTPUT_HANDLE);
    startup.hStdError = output != nullptr ? output : GetStdHandle(STD_ERROR_HANDLE);
    PROCESS_INFORMATION child{};
    if (CreateProcessW(nullptr, line.data(), nullptr, nullptr, TRUE, CREATE_UNICODE_ENVIRONMENT,
                       variables.data(), nullptr, &startup, &child) == FALSE) {
        throw failure("run", program, last_error());
    }
    CloseHandle(child.hThread);
    return Handle(child.hProcess);
}

int wait_for(const Handle& child) {
    DWORD code = 1;
    WaitForSingleObject(child.get(), INFINITE);
    GetExitCodeProcess(child.get(), &code);
    return static_cast<int>(code);
}

}  // namespace

Variables environment() {
    Variables result;
    wchar_t* block = GetEnvironmentStringsW();
    for (std::wstring_view entry = block; !entry.empty(); entry = entry.data() + entry.size() + 1) {
        const auto equals =
            entry.find(L'=', 1);  // the drives' working folders have names that start with '='
        if (equals == std::wstring_view::npos) continue;
        std::wstring name(entry.substr(0, equals));
        CharUpperBuffW(name.data(), static_cast<DWORD>(name.size()));
        result.emplace(narrow(name), narrow(entry.substr(equals + 1)));
    }
    FreeEnvironmentStringsW(block);
    return result;
}

std::vector<std::string> arguments(int /*argc*/, char** /*argv*/) {
    int count = 0;
    wchar_t** words = CommandLineToArgvW(GetCommandLineW(), &count);
    std::vector<std::string> result;
    for (int i = 1; i < count; ++i) result.push_back(narrow(words[i]));
    LocalFree(words);
    return result;
}

const std::atomic<bool>& start_process() {
    _putenv_s("TZ", "UTC0");
    _tzset();
    SetConsoleCtrlHandler(on_console_event, TRUE);
    return interrupted;
}

int interrupted_exit_code() {
    return static_cast<int>(ErrorKind::cancelled);
}

void crash() {
    TerminateProcess(GetCurrentProcess(), 137);
    std::abort();
}

bool write(Stream stream, std::string_view utf8) {
    HANDLE handle = GetStdHandle(stream == Stream::out ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
    DWORD mode = 0;
    if (GetConsoleMode(handle, &mode) == FALSE) {
        return write_all(handle, utf8) || GetLastError() == ERROR_NO_DATA ||
               GetLastError() == ERROR_BROKEN_PIPE;
    }
    const auto wide = widen(utf8);
    DWORD count = 0;
    return wide.empty() ||
           WriteConsoleW(handle, wide.data(), static_cast<DWORD>(wide.size()), &count, nullptr) != FALSE;
}

bool is_terminal(Stream stream) {
    DWORD mode = 0;
    return GetConsoleMode(GetStdHandle(stream == Stream::out ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE),
                          &mode) != FALSE;
}

std::optional<unsigned> terminal_width() {
    HANDLE handle = GetStdHandle(STD_ERROR_HANDLE);
    DWORD mode = 0;
    CONSOLE_SCREEN_BUFFER_INFO screen{};
    if (GetConsoleMode(handle, &mode) == FALSE ||
        SetConsoleMode(handle, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) == FALSE ||
        GetConsoleScreenBufferInfo(handle, &screen) == FALSE) {
        return std::nullopt;
    }
    return static_cast<unsigned>(screen.srWindow.Right - screen.srWindow.Left + 1);
}

std::optional<Path> find_program(const std::string& name, const Variables& environment) {
    const auto path = environment.find("PATH");
    auto folders = split(path != environment.end() ? path->second : "", ";\"");
    if (name.find_first_of("/\\") != std::string::npos) folders = {""};
    for (const auto& folder : folders) {
        for (const std::string extension : {".com", ".exe", ".bat", ".cmd"}) {
            const auto candidate =
                native(folder) / native(lowercase(name).ends_with(extension) ? name : name + extension);
            if (is_present(candidate)) return candidate;
        }
    }
    return std::nullopt;
}

Finished run_captured(const Path& program, const std::vector<std::string>& arguments,
                      const Variables& environment) {
    SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
    HANDLE read_end = nullptr;
    HANDLE write_end = nullptr;
    if (CreatePipe(&read_end, &write_end, &inherited, 0) == FALSE)
        throw failure("run", program, last_error());
    const Handle reader(read_end);
    Handle writer(write_end);
    const auto child = start(program, arguments, environment, write_end);
    writer.reset();

    Finished finished;
    std::array<char, 4096> buffer{};
    for (DWORD count = 0;
         ReadFile(read_end, buffer.data(), static_cast<DWORD>(buffer.size()), &count, nullptr) != FALSE;) {
        finished.output.append(buffer.data(), count);
    }
    finished.exit_code = wait_for(child);
    return finished;
}

int run_instead(const Path& program, const std::vector<std::string>& arguments,
                const Variables& environment) {
    return wait_for(start(program, arguments, environment, nullptr));
}

}  // namespace minictk::sys
