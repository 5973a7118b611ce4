#include "base/reporter.hpp"

#include <algorithm>
#include <thread>

#include "minictk/error.hpp"

namespace minictk {

void Reporter::emit(const Event& event) const {
    if (!observer_.on_event) return;
    const std::lock_guard guard(mutex_);
    if (event.kind != Event::Kind::warning || warnings_.insert(event.text).second) observer_.on_event(event);
}

void Reporter::check() const {
    if (aborted_ || (observer_.cancel != nullptr && *observer_.cancel)) {
        throw Error(ErrorKind::cancelled, "interrupted", {}, ErrorCause::cancelled);
    }
}

void Reporter::sleep(std::chrono::milliseconds duration) const {
    constexpr std::chrono::milliseconds slice{50};
    for (; duration.count() > 0; duration -= slice) {
        check();
        std::this_thread::sleep_for(std::min(duration, slice));
    }
    check();
}

}  // namespace minictk
