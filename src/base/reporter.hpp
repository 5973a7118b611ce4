#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <set>
#include <string>

#include "minictk/event.hpp"

namespace minictk {

/// Passes an operation's events to its `Observer`, and checks for cancellation. Threads can share it.
class Reporter {
public:
    explicit Reporter(Observer observer = {}) : observer_(std::move(observer)) {}

    void emit(const Event& event) const;
    void note(std::string text) const { emit({.kind = Event::Kind::note, .text = std::move(text)}); }
    /// The same warning is given only once.
    void warn(std::string text) const { emit({.kind = Event::Kind::warning, .text = std::move(text)}); }
    void detail(std::string text) const { emit({.kind = Event::Kind::detail, .text = std::move(text)}); }
    void step(std::string text) const { emit({.kind = Event::Kind::step, .text = std::move(text)}); }

    /// Stops every working thread at its next `check`, as a cancellation does.
    void abort() { aborted_ = true; }
    /// Undoes `abort`, so that the operation can be tried again after the aborted threads have ended.
    void resume() { aborted_ = false; }
    /// Throws once the operation has been cancelled or aborted. Every long loop calls it.
    void check() const;
    /// Sleeps, and throws as `check` does.
    void sleep(std::chrono::milliseconds duration) const;

private:
    Observer observer_;
    mutable std::mutex mutex_;
    mutable std::set<std::string> warnings_;
    std::atomic<bool> aborted_ = false;
};

}  // namespace minictk
