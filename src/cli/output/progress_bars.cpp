#include "cli/output/progress_bars.hpp"

#include <algorithm>
#include <cmath>

#include "base/text/text.hpp"

namespace minictk::cli {
namespace {

bool is_queued(const Event& event) {
    return event.kind == Event::Kind::downloading && event.done == event.total;
}

}  // namespace

void ProgressBars::update(const Event& event, Clock::time_point now) {
    const auto bar =
        std::ranges::find_if(bars_, [&](const Bar& b) { return b.latest.component == event.component; });
    if (event.kind == Event::Kind::finished) {
        if (bar != bars_.end()) bars_.erase(bar);
    } else if (bar == bars_.end()) {
        bars_.push_back({.latest = event, .started = now, .done_at_start = event.done});
    } else if (bar->latest.kind != event.kind || event.done < bar->done_at_start) {
        *bar = {.latest = event, .started = now, .done_at_start = event.done};
    } else {
        bar->latest = event;
    }
}

std::string ProgressBars::figures(const Bar& bar, Clock::time_point now) {
    const auto& event = bar.latest;
    auto text = fmt::format("{:>8}/{:<8}", human_size(event.done), human_size(event.total));
    const auto seconds = std::chrono::duration<double>(now - bar.started).count();
    if (is_queued(event) || seconds <= 0 || event.done <= bar.done_at_start) return text;
    const auto rate = static_cast<double>(event.done - bar.done_at_start) / seconds;
    const auto left =
        static_cast<std::uint64_t>(std::ceil(static_cast<double>(event.total - event.done) / rate));
    return text + fmt::format(" {:>8}/s {}:{:02}", human_size(static_cast<std::uint64_t>(rate)), left / 60,
                              left % 60);
}

std::vector<std::string> ProgressBars::lines(unsigned width, Clock::time_point now) const {
    constexpr std::size_t most_lines = 10;
    auto shown = bars_;
    std::stable_partition(shown.begin(), shown.end(), [](const Bar& bar) { return !is_queued(bar.latest); });
    shown.resize(std::min(shown.size(), most_lines));

    const std::size_t cells = std::clamp(width, 72U, 96U) - 66;
    std::vector<std::string> result;
    for (const auto& bar : shown) {
        const auto& event = bar.latest;
        const auto filled =
            event.total == 0 ? cells : cells * std::min(event.done, event.total) / event.total;
        const char* phase = is_queued(event)                         ? "queued"
                            : event.kind == Event::Kind::downloading ? "fetch"
                                                                     : "unpack";
        const auto line = fmt::format("{:<18.18} {:<6} [{:<{}}] {}", event.component, phase,
                                      std::string(filled, '='), cells, figures(bar, now));
        result.push_back(line.substr(0, width - 1));
    }
    return result;
}

}  // namespace minictk::cli
