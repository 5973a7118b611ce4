#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <ctime>

#include "base/sys/errno_posix.hpp"
#include "base/sys/file.hpp"
#include "base/sys/process.hpp"
#include "base/text/text.hpp"

namespace minictk::sys {
namespace {

std::atomic<bool> interrupted = false;
std::atomic<int> interrupting_signal = SIGINT;

extern "C" void on_signal(int number) {
    interrupting_signal = number;
    interrupted = true;
}

// With this empty handler, SIGPIPE and SIGXFSZ become write errors. SIG_IGN would do the same, but child
// programs would inherit it.
extern "C" void on_failed_write(int /*number*/) {}

void handle(int number, void (*handler)(int)) {
    struct sigaction action {};
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    ::sigaction(number, &action, nullptr);
}

/// The null-terminated arrays that exec takes.
class Invocation {
public:
    Invocation(const Path& program, std::vector<std::string> arguments, const Variables& environment)
        : arguments_(std::move(arguments)) {
        arguments_.insert(arguments_.begin(), program.native());
        for (const auto& [name, value] : environment) variables_.push_back((name + '=').append(value));
    }
    std::vector<char*> argv() { return pointers(arguments_); }
    std::vector<char*> envp() { return pointers(variables_); }

private:
    static std::vector<char*> pointers(std::vector<std::string>& strings) {
        std::vector<char*> result(strings.size() + 1);
        for (std::size_t i = 0; i < strings.size(); ++i) result[i] = strings[i].data();
        return result;
    }

    std::vector<std::string> arguments_;
    std::vector<std::string> variables_;
};

}  // namespace

Variables environment() {
    Variables result;
    for (char** variable = environ; *variable != nullptr; ++variable) {
        const std::string_view text = *variable;
        if (const auto equals = text.find('='); equals != std::string_view::npos) {
            result.emplace(text.substr(0, equals), text.substr(equals + 1));
        }
    }
    return result;
}

std::vector<std::string> arguments(int argc, char** argv) {
    return {argv + (argc > 0 ? 1 : 0), argv + argc};
}

const std::atomic<bool>& start_process() {
    reserve_standard_streams();
#ifdef M_ARENA_MAX
    // glibc maps 64 MiB of heap for each thread, which would use up a limit on the address space.
    if (rlimit limit{}; ::getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        ::mallopt(M_ARENA_MAX, 1);
#endif
    ::setenv("TZ", "UTC0", 1);
    ::tzset();
    handle(SIGINT, on_signal);
    handle(SIGTERM, on_signal);
    struct sigaction hangup {};
    ::sigaction(SIGHUP, nullptr, &hangup);
    if (hangup.sa_handler != SIG_IGN) handle(SIGHUP, on_signal);  // under nohup it stays ignored
    handle(SIGCHLD, SIG_DFL);  // if the parent ignored it, the exit codes of children would be lost
    handle(SIGPIPE, on_failed_write);
    handle(SIGXFSZ, on_failed_write);
    return interrupted;
}

int interrupted_exit_code() {
    return 128 + interrupting_signal;
}

void crash() {
    ::kill(::getpid(), SIGKILL);
    std::abort();
}

bool write(Stream stream, std::string_view utf8) {
    const int descriptor = stream == Stream::out ? STDOUT_FILENO : STDERR_FILENO;
    while (!utf8.empty()) {
        const auto count = ::write(descriptor, utf8.data(), utf8.size());
        // A closed pipe is not a failure: a reader such as `head` has simply seen enough.
        if (count < 0 && errno != EINTR && errno != EAGAIN) return errno == EPIPE;
        if (count > 0) utf8.remove_prefix(static_cast<std::size_t>(count));
        // A parent may have made the pipe non-blocking.
        pollfd room{.fd = descriptor, .events = POLLOUT, .revents = 0};
        if (count < 0 && errno == EAGAIN) ::poll(&room, 1, -1);
    }
    return true;
}

bool is_terminal(Stream stream) {
    return ::isatty(stream == Stream::out ? STDOUT_FILENO : STDERR_FILENO) != 0;
}

std::optional<unsigned> terminal_width() {
    winsize size{};
    if (::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0) return std::nullopt;
    return size.ws_col != 0 ? size.ws_col : 80;
}

std::optional<Path> find_program(const std::string& name, const Variables& environment) {
    const auto path = environment.find("PATH");
    auto folders = split(path != environment.end() ? path->second : "/usr/bin:/bin", ":");
    if (name.find('/') != std::string::npos) folders = {""};
    for (const auto& folder : folders) {
        const Path candidate = Path(folder) / name;
        std::error_code ignored;
        if (::access(candidate.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(candidate, ignored)) {
            return candidate;
        }
    }
    return std::nullopt;
}

Finished run_captured(const Path& program, const std::vector<std::string>& arguments,
                      const Variables& environment) {
    std::array<int, 2> pipe{};
    if (::pipe2(pipe.data(), O_CLOEXEC) != 0) throw failure("run", program, last_error());
    posix_spawn_file_actions_t actions{};
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_adddup2(&actions, pipe[1], STDOUT_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, pipe[1], STDERR_FILENO);
    Invocation invocation(program, arguments, environment);
    pid_t child = 0;
    const int error = ::posix_spawn(&child, program.c_str(), &actions, nullptr, invocation.argv().data(),
                                    invocation.envp().data());
    ::posix_spawn_file_actions_destroy(&actions);
    ::close(pipe[1]);

    Finished finished;
    std::array<char, 4096> buffer{};
    for (ssize_t count = 0; (count = ::read(pipe[0], buffer.data(), buffer.size())) != 0;) {
        if (count < 0 && errno != EINTR) break;
        if (count > 0) finished.output.append(buffer.data(), static_cast<std::size_t>(count));
    }
    ::close(pipe[0]);
    if (error != 0) throw failure("run", program, {error, std::generic_category()});
    int state = 0;
    while (::waitpid(child, &state, 0) < 0) {
        if (errno != EINTR) throw failure("wait for", program, last_error());
    }
    finished.exit_code = WIFEXITED(state) ? WEXITSTATUS(state) : 128 + WTERMSIG(state);
    return finished;
}

int run_instead(const Path& program, const std::vector<std::string>& arguments,
                const Variables& environment) {
    Invocation invocation(program, arguments, environment);
    ::execve(program.c_str(), invocation.argv().data(), invocation.envp().data());
    throw failure("run", program, last_error());
}

}  // namespace minictk::sys
