#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "minictk/event.hpp"

namespace minictk::cli {

/// A bar for each component that is under way.
class ProgressBars {
public:
    using Clock = std::chrono::steady_clock;

    /// Takes `downloading`, `unpacking` and `finished` events.
    void update(const Event& event, Clock::time_point now);
    /// Returns the bars as text. Every line is shorter than `width`, so that no line wraps.
    [[nodiscard]] std::vector<std::string> lines(unsigned width, Clock::time_point now) const;

private:
    struct Bar {
        Event latest;
        Clock::time_point started;  ///< when this phase began
        std::uint64_t done_at_start = 0;
    };

    static std::string figures(const Bar& bar, Clock::time_point now);

    std::vector<Bar> bars_;
};

}  // namespace minictk::cli
