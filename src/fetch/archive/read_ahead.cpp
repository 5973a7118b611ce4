#include "base/workers.hpp"
#include "fetch/archive/stream.hpp"

namespace minictk::archive {

ReadAhead::ReadAhead(Decoder decoder)
    : decoder_(std::move(decoder)), thread_(start_thread([this] { produce(); })) {}

ReadAhead::~ReadAhead() {
    {
        const std::lock_guard guard(mutex_);
        ended_ = true;
    }
    changed_.notify_all();
    thread_.join();
}

void ReadAhead::produce() {
    constexpr std::size_t slot_bytes = 512 << 10;
    std::unique_lock lock(mutex_);
    for (;;) {
        changed_.wait(lock, [&] { return ended_ || filled_ - released_ < slots_.size(); });
        if (ended_) return;
        auto& slot = slots_[filled_ % slots_.size()];
        lock.unlock();
        std::exception_ptr thrown;
        try {
            slot.bytes.resize(slot_bytes);
            slot.size = decoder_(slot.bytes);
        } catch (...) {
            thrown = std::current_exception();
        }
        lock.lock();
        if (thrown || slot.size == 0) {
            thrown_ = std::move(thrown);
            ended_ = true;
        } else {
            ++filled_;
        }
        changed_.notify_all();
    }
}

std::string_view ReadAhead::next() {
    std::unique_lock lock(mutex_);
    released_ = taken_;
    changed_.notify_all();
    changed_.wait(lock, [&] { return ended_ || taken_ < filled_; });
    if (taken_ < filled_) {
        const auto& slot = slots_[taken_++ % slots_.size()];
        return {slot.bytes.data(), slot.size};
    }
    if (thrown_) std::rethrow_exception(thrown_);
    return {};
}

}  // namespace minictk::archive
