#pragma once

#include <chrono>
#include <functional>
#include <optional>

#include "support/files.hpp"

namespace minictk::test {

/// How to start a program.
struct Launch {
    std::map<std::string, std::string> env;
    Path cwd;

    // POSIX only.
    unsigned umask = 022;
    std::optional<unsigned> uid;  ///< the group too; only root can set it
    std::uint64_t max_memory =
        0;  ///< bytes of data and stacks; not applied under a sanitizer, which needs far more
    unsigned max_cpu_seconds = 0;
    std::uint64_t max_file_size = 0;  ///< a longer write fails, with no signal
    unsigned max_open_files = 0;
    std::uint64_t max_address_space = 0;  ///< `ulimit -v`, which no sanitizer can run under
    std::vector<int> closed_streams;
};

struct Result {
    int exit_code = 0;  ///< 128 plus the signal, if one ended it
    std::string out;
    std::string err;
    /// Resident bytes, on POSIX. The count starts from what the test itself held when it started the program.
    std::uint64_t peak_memory = 0;
    std::string command;
};

/// An exit code, and phrases on standard error. Unlike a check of `exit_code`, a failed
/// `CHECK(result == exits(3, {"sha256"}))` shows the command and all that it printed.
struct Ending {
    int exit_code = 0;
    Strings phrases;
};
inline Ending exits(int code, Strings phrases = {}) {
    return {code, std::move(phrases)};
}
bool operator==(const Result& result, const Ending& ending);
std::ostream& operator<<(std::ostream& stream, const Result& result);
std::ostream& operator<<(std::ostream& stream, const Ending& ending);

/// A running program with no input and exactly the environment that it was given. It is killed if the test
/// ends first.
class Process {
public:
    enum class Signal { interrupt, terminate, kill };

    Process(const Path& program, const Strings& arguments, const Launch& launch);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    [[nodiscard]] int pid() const { return pid_; }
    bool running();
    /// On Windows, the first two send Ctrl-Break.
    void signal(Signal signal) const;
    /// What it has written to standard error so far.
    [[nodiscard]] std::string err() const { return file_text(output_ / "err"); }
    /// Throws if it runs for longer, or if a sanitizer reported something.
    Result wait(std::chrono::seconds limit = std::chrono::seconds(120));

private:
    void start(const Path& program, const Strings& arguments, const Launch& launch);
    /// Fills in the exit code and the memory, and returns true, if the program has ended.
    bool try_reap();

    TempDir output_;
    Result result_;
    int pid_ = 0;
    [[maybe_unused]] void* handle_ = nullptr;
    bool ended_ = false;
};

/// Polls `condition`, and throws if it is still false after `limit`.
void wait_until(const std::function<bool()>& condition, const std::string& what,
                std::chrono::seconds limit = std::chrono::seconds(60));

/// Whether this build has AddressSanitizer or ThreadSanitizer, under which memory use means nothing.
bool sanitized();

}  // namespace minictk::test
