#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>

namespace minictk {

/// Something that happened during an operation. Later releases may add kinds.
struct Event {
    enum class Kind {
        note,
        warning,
        detail,       ///< of use when debugging
        step,         ///< a change to the prefix is about to be made
        downloading,  ///< `done` of `total` bytes of `component` have arrived
        unpacking,    ///< `done` of `total` compressed bytes of `component` have been read
        finished      ///< `component` has been verified and read to its end
    };

    Kind kind = Kind::note;
    std::string text;
    std::string component;
    std::uint64_t done = 0;
    std::uint64_t total = 0;
};

/// How a caller watches and stops an operation.
struct Observer {
    /// Called from worker threads, one call at a time.
    std::function<void(const Event&)> on_event;
    /// Set it from any thread or a signal handler: the operation cleans up and throws.
    const std::atomic<bool>* cancel = nullptr;
};

}  // namespace minictk
