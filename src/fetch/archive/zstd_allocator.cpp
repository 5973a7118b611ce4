#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>

#include "base/limits.hpp"
#include "base/sys/machine.hpp"
#include "fetch/archive/zstd.hpp"

namespace minictk::archive {
namespace {

class WindowPool {
public:
    void* take(std::size_t size) {
        if (size < 32 * limits::mib) return sys::allocate_window(size);
        const std::lock_guard guard(mutex_);
        for (auto& [block, window] : windows_) {
            if (window.is_used || window.size < size) continue;
            window.is_used = true;
            return block;
        }
        free_unused();
        void* block = sys::allocate_window(size);
        if (block != nullptr) windows_[block] = {.size = size, .is_used = true};
        return block;
    }

    void give_back(void* block) {
        const std::lock_guard guard(mutex_);
        const auto found = windows_.find(block);
        if (found == windows_.end()) return std::free(block);
        found->second.is_used = false;
        if (std::ranges::none_of(windows_, [](const auto& item) { return item.second.is_used; }))
            free_unused();
    }

private:
    struct Window {
        std::size_t size = 0;
        bool is_used = false;
    };

    void free_unused() {
        std::erase_if(windows_, [](const auto& item) {
            if (!item.second.is_used) std::free(item.first);
            return !item.second.is_used;
        });
    }

    std::mutex mutex_;
    std::map<void*, Window> windows_;
};

WindowPool& window_pool() {
    static WindowPool pool;
    return pool;
}

void* allocate_for_zstd(void* /*opaque*/, std::size_t size) try {
    return window_pool().take(size);
} catch (const std::bad_alloc&) {
    return nullptr;  // nothing may be thrown through zstd
}

}  // namespace

const ZSTD_customMem zstd_allocator{
    .customAlloc = allocate_for_zstd,
    .customFree = [](void* /*opaque*/, void* block) { window_pool().give_back(block); }};

}  // namespace minictk::archive
