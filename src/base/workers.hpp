#pragma once

#include <functional>
#include <thread>
#include <vector>

namespace minictk {

/// As the constructor of `std::thread`, but on failure throws an `Error` that names the cause.
std::thread start_thread(std::function<void()> task);

/// Runs each task on its own thread and waits for all of them. When the first task throws, `on_failure` is
/// called so that it can tell the other tasks to stop. That exception is rethrown after they have ended.
void run_together(const std::vector<std::function<void()>>& tasks,
                  const std::function<void()>& on_failure = {});

/// Calls `task` with each number below `count`, on up to `threads` threads. Fails like `run_together`.
void run_numbered(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& task,
                  const std::function<void()>& on_failure = {});

}  // namespace minictk
