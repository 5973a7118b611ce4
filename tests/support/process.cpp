#include "support/process.hpp"

#include <algorithm>
#include <ostream>
#include <thread>

#include "base/text/text.hpp"

namespace minictk::test {

bool operator==(const Result& result, const Ending& ending) {
    const auto is_said = [&](const std::string& phrase) {
        return result.err.find(phrase) != std::string::npos;
    };
    return result.exit_code == ending.exit_code &&
           std::all_of(ending.phrases.begin(), ending.phrases.end(), is_said);
}

std::ostream& operator<<(std::ostream& stream, const Result& result) {
    constexpr std::size_t shown = 3000;
    stream << "$ " << result.command << "\nexit " << result.exit_code << '\n';
    if (!result.out.empty()) stream << "stdout:\n" << result.out.substr(0, shown);
    return stream << "stderr:\n" << result.err.substr(0, shown);
}

std::ostream& operator<<(std::ostream& stream, const Ending& ending) {
    stream << "exit " << ending.exit_code;
    for (const auto& phrase : ending.phrases) stream << ", saying \"" << phrase << '"';
    return stream;
}

Process::Process(const Path& program, const Strings& arguments, const Launch& launch) {
    result_.command = text(program.filename()) + " " + join(arguments, " ");
    start(program, arguments, launch);
}

Process::~Process() {
    signal(Signal::kill);
    while (running()) std::this_thread::yield();
}

bool Process::running() {
    ended_ = ended_ || try_reap();
    return !ended_;
}

Result Process::wait(std::chrono::seconds limit) {
    wait_until([&] { return !running(); }, "the end of " + result_.command, limit);
    result_.out = file_text(output_ / "out");
    result_.err = err();
    // A sanitizer's exit code can be the very one that a test expects.
    for (const auto* mark : {"Sanitizer:", ": runtime error: "}) {
        if (result_.err.find(mark) != std::string::npos)
            throw std::runtime_error(result_.command + "\n" + result_.err);
    }
    return result_;
}

void wait_until(const std::function<bool()>& condition, const std::string& what, std::chrono::seconds limit) {
    const auto deadline = std::chrono::steady_clock::now() + limit;
    while (!condition()) {
        if (std::chrono::steady_clock::now() > deadline)
            throw std::runtime_error("gave up waiting for " + what);
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
}

bool sanitized() {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    return true;
#elif defined(__has_feature)
    return __has_feature(address_sanitizer) || __has_feature(thread_sanitizer);
#else
    return false;
#endif
}

}  // namespace minictk::test
