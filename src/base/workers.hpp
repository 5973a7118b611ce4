#pragma once

#include <functional>
#include <thread>
#include <vector>

namespace minictk {

/// As the constructor of `std::thread`, with an `Error` that names the cause.
std::thread start_thread(std::function<void()> task);

/// Runs each task on a thread of its own and waits for all. If any throws, `on_failure` is called so that the
/// others can be told to stop, and the first exception is thrown again once they have.
void run_together(const std::vector<std::function<void()>>& tasks,
                  const std::function<void()>& on_failure = {});

/// Calls `task` with each number below `count`, on up to `threads` threads. Fails like `run_together`.
void run_numbered(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& task,
                  const std::function<void()>& on_failure = {});

}  // namespace minictk
