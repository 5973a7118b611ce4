#include <fcntl.h>
#include <grp.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "support/process.hpp"

namespace minictk::test {
namespace {

constexpr int could_not_start = 127;

std::vector<char*> pointers(Strings& strings) {
    std::vector<char*> result;
    for (auto& string : strings) result.push_back(string.data());
    result.push_back(nullptr);
    return result;
}

bool redirect(int stream, const char* path, int flags) {
    return ::dup2(::open(path, flags | O_CLOEXEC), stream) == stream;
}

bool limit(decltype(RLIMIT_CPU) resource, std::uint64_t value) {
    const rlimit bounds{value, value};
    return value == 0 || ::setrlimit(resource, &bounds) == 0;
}

/// Runs between fork and exec in a process that had threads, so it must not allocate.
bool apply(const Launch& launch) {
    ::umask(launch.umask);
    // A shell starts a background job, such as the test run, with Ctrl-C ignored.
    if (std::signal(SIGINT, SIG_DFL) == SIG_ERR || std::signal(SIGXFSZ, SIG_IGN) == SIG_ERR) return false;
    if (!launch.cwd.empty() && ::chdir(launch.cwd.c_str()) != 0) return false;
    if (launch.uid &&
        (::setgroups(0, nullptr) != 0 || ::setgid(*launch.uid) != 0 || ::setuid(*launch.uid) != 0))
        return false;
    for (const int stream : launch.closed_streams) ::close(stream);
    return limit(RLIMIT_DATA, sanitized() ? 0 : launch.max_memory) &&
           limit(RLIMIT_CPU, launch.max_cpu_seconds) && limit(RLIMIT_FSIZE, launch.max_file_size) &&
           limit(RLIMIT_NOFILE, launch.max_open_files) && limit(RLIMIT_AS, launch.max_address_space);
}

}  // namespace

void Process::start(const Path& program, const Strings& arguments, const Launch& launch) {
    Strings words{text(program)};
    words.insert(words.end(), arguments.begin(), arguments.end());
    Strings variables;
    for (const auto& [name, value] : launch.env)
        variables.push_back(std::string(name).append("=").append(value));
    const auto argv = pointers(words);
    const auto envp = pointers(variables);
    const auto out = output_ / "out";
    const auto err = output_ / "err";
    put_file(out, "");
    put_file(err, "");

    pid_ = ::fork();
    if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "cannot fork");
    if (pid_ > 0) return;
    // Opened first, because another user may have no way into the build folder.
    const int executable = ::open(program.c_str(), O_RDONLY | O_CLOEXEC);
    if (redirect(STDIN_FILENO, "/dev/null", O_RDONLY) && redirect(STDOUT_FILENO, out.c_str(), O_WRONLY) &&
        redirect(STDERR_FILENO, err.c_str(), O_WRONLY) && apply(launch)) {
        ::execve(program.c_str(), argv.data(), envp.data());
        ::fexecve(executable, argv.data(), envp.data());
    }
    ::_exit(could_not_start);
}

bool Process::try_reap() {
    int status = 0;
    rusage usage{};
    if (::wait4(pid_, &status, WNOHANG, &usage) != pid_) return false;
    result_.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    result_.peak_memory = static_cast<std::uint64_t>(usage.ru_maxrss) * 1024;
    return true;
}

void Process::signal(Signal signal) const {
    const int polite = signal == Signal::interrupt ? SIGINT : SIGTERM;
    if (!ended_) ::kill(pid_, signal == Signal::kill ? SIGKILL : polite);
}

}  // namespace minictk::test
