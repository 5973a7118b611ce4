#include "base/workers.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>

#include "base/text/text.hpp"

namespace minictk {

std::thread start_thread(std::function<void()> task) {
    try {
        return std::thread(std::move(task));
    } catch (const std::system_error&) {
        throw failed("cannot start a thread: out of memory, or at the limit of processes",
                     "raise the limit (ulimit -v or -u)" | hint::set("try {}", "--jobs", "1"),
                     ErrorCause::no_memory);
    }
}

void run_together(const std::vector<std::function<void()>>& tasks, const std::function<void()>& on_failure) {
    std::mutex mutex;
    std::exception_ptr first;
    const auto guarded = [&](const std::function<void()>& task) {
        try {
            task();
        } catch (...) {
            const std::lock_guard guard(mutex);
            if (first) return;
            first = std::current_exception();
            if (on_failure) on_failure();
        }
    };

    std::vector<std::thread> threads;
    threads.reserve(tasks.size());
    guarded([&] {
        for (std::size_t i = 1; i < tasks.size(); ++i)
            threads.push_back(start_thread([&, i] { guarded(tasks[i]); }));
        if (!tasks.empty()) tasks.front()();
    });
    for (auto& thread : threads) thread.join();
    if (first) std::rethrow_exception(first);
}

void run_numbered(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& task,
                  const std::function<void()>& on_failure) {
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
        for (auto number = next++; number < count; number = next++) task(number);
    };
    run_together(std::vector<std::function<void()>>(std::min<std::size_t>(count, threads), work), [&] {
        next = count;
        if (on_failure) on_failure();
    });
}

}  // namespace minictk
