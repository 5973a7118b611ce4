#include "cache/upkeep.hpp"

#include "cache/buckets.hpp"
#include "sys/folder.hpp"

namespace minictk::cache {
namespace {

constexpr std::string_view use_lock = "lock";

}  // namespace

sys::Path toolkit_prefix(const sys::Path& entry) {
    return entry / "cuda";
}

std::pair<sys::Path, sys::FileLock> use_toolkit(const sys::Path& root, const Digest& key,
                                                const Reporter& reporter) {
    const auto entry = root / bucket::toolkits / key.hex();
    auto lock = sys::FileLock::acquire(entry / use_lock, sys::FileLock::Kind::shared, reporter,
                                       "waiting for another minictk, which is pruning the cache");
    sys::touch(entry);
    return {toolkit_prefix(entry), std::move(lock)};
}

bool remove_toolkit(const sys::Path& entry) {
    auto lock = sys::FileLock::try_acquire(entry / use_lock, sys::FileLock::Kind::transient);
    if (!lock || !lock->is_exclusive()) return false;
    for (const auto& name : sys::list(entry)) {
        if (name != use_lock) discard_or_throw(entry / sys::native(name));
    }
    lock.reset();
    sys::try_remove_empty_folder(entry);
    return true;
}

}  // namespace minictk::cache
