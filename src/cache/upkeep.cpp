#include "cache/upkeep.hpp"

#include "cache/buckets.hpp"
#include "sys/folder.hpp"
#include "sys/lock.hpp"

namespace minictk::cache {
namespace {

std::uint64_t bytes_below(const sys::Path& path) {
    const auto found = sys::status(path);
    if (!found.is_folder()) return found.size;
    std::uint64_t total = 0;
    for (const auto& name : sys::list(path)) total += bytes_below(path / sys::native(name));
    return total;
}

bool remove_item(const Item& item) {
    std::optional<sys::FileLock> lock;
    if (item.bucket == bucket::partial && item.digest) {
        const auto path = item.path.parent_path() / (item.digest->hex() + ".lock");
        lock = sys::FileLock::try_acquire(path, sys::FileLock::Lifetime::transient);
        if (!lock) return false;
        if (path == item.path) return true;
    }
    // Moved away first, so that no reader finds half an entry.
    auto doomed = item.path.parent_path() / sys::unique_name();
    if (sys::try_move(item.path, doomed)) doomed = item.path;
    if (!sys::remove_tree(doomed)) {
        throw Error(ErrorKind::failure, "cannot remove " + sys::text(doomed),
                    "check the cache's permissions");
    }
    return true;
}

}  // namespace

std::vector<Item> items(const sys::Path& root) {
    std::vector<Item> result;
    for (const auto bucket : bucket::all) {
        for (const auto& name : sys::list(root / bucket)) {
            const auto path = root / bucket / sys::native(name);
            result.push_back({bucket, path, Digest::parse(name.substr(0, 64)), bytes_below(path),
                              sys::status(path).mtime});
        }
    }
    return result;
}

std::vector<Item> remove_items(const sys::Path& root, const std::function<bool(const Item&)>& is_unwanted) {
    std::vector<Item> removed;
    for (const auto& item : items(root)) {
        if (is_unwanted(item) && remove_item(item)) removed.push_back(item);
    }
    for (const auto bucket : bucket::all) sys::try_remove_empty_folder(root / bucket);
    return removed;
}

}  // namespace minictk::cache
