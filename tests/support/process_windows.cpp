#include <windows.h>

#include <memory>

#include "base/sys/api_windows.hpp"
#include "support/process.hpp"

namespace minictk::test {
namespace {

sys::Handle inheritable(const Path& path, DWORD access) {
    SECURITY_ATTRIBUTES attributes{sizeof attributes, nullptr, TRUE};
    return sys::Handle(
        ::CreateFileW(path.c_str(), access, sys::share_all, &attributes, OPEN_ALWAYS, 0, nullptr));
}

}  // namespace

void Process::start(const Path& program, const Strings& arguments, const Launch& launch) {
    auto line = sys::widen(sys::quote_argument(text(program)));
    for (const auto& argument : arguments) line += L' ' + sys::widen(sys::quote_argument(argument));
    std::wstring variables;
    for (const auto& [name, value] : launch.env)
        variables += sys::widen(name) + L'=' + sys::widen(value) + L'\0';
    variables += L'\0';

    const auto in = inheritable("NUL", GENERIC_READ);
    const auto out = inheritable(output_ / "out", GENERIC_WRITE);
    const auto err = inheritable(output_ / "err", GENERIC_WRITE);
    STARTUPINFOW startup{};
    startup.cb = sizeof startup;
    startup.dwFlags = STARTF_USESTDHANDLES;
    startup.hStdInput = in.get();
    startup.hStdOutput = out.get();
    startup.hStdError = err.get();
    PROCESS_INFORMATION started{};
    for (int attempt = 1;
         ::CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE,
                          CREATE_UNICODE_ENVIRONMENT | CREATE_NEW_PROCESS_GROUP, variables.data(),
                          launch.cwd.empty() ? nullptr : launch.cwd.c_str(), &startup, &started) == 0;
         ++attempt) {
        // Once in some thousand starts, Wine's loader gives up before the program runs.
        if (::GetLastError() == ERROR_INTERNAL_ERROR && attempt < 3) continue;
        throw std::system_error(static_cast<int>(::GetLastError()), std::system_category(),
                                "cannot start " + text(program));
    }
    ::CloseHandle(started.hThread);
    handle_ = started.hProcess;
    pid_ = static_cast<int>(started.dwProcessId);
}

bool Process::try_reap() {
    if (::WaitForSingleObject(handle_, 0) != WAIT_OBJECT_0) return false;
    DWORD code = 0;
    ::GetExitCodeProcess(handle_, &code);
    ::CloseHandle(handle_);
    result_.exit_code = static_cast<int>(code);
    return true;
}

void Process::signal(Signal signal) const {
    constexpr UINT killed = 128 + 9;
    if (ended_) return;
    if (signal == Signal::kill) {
        ::TerminateProcess(handle_, killed);
    } else {
        ::GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, static_cast<DWORD>(pid_));
    }
}

}  // namespace minictk::test
