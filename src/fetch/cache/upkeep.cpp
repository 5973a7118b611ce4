#include "fetch/cache/upkeep.hpp"

#include <algorithm>
#include <set>

#include "base/sys/folder.hpp"
#include "base/text/text.hpp"
#include "fetch/cache/buckets.hpp"
#include "fetch/cache/toolkits.hpp"

namespace minictk::cache {
namespace {

constexpr std::string_view ignore_all = "# This is minictk's cache.\n*\n";

bool is_bucket(const std::string& name) {
    return std::ranges::count(bucket::all, name) > 0;
}

/// The `sys::File::storage` of each file whose bytes have been counted.
using Counted = std::set<std::pair<std::uint64_t, std::uint64_t>>;

std::uint64_t bytes_below(const sys::Path& path, Counted& counted) {
    const auto found = sys::status(path);
    std::error_code ignored;
    const auto file =
        found.is_file() ? sys::File::try_open(path, sys::File::Access::read, ignored) : std::nullopt;
    if (!found.is_folder()) return !file || counted.insert(file->storage()).second ? found.size : 0;
    std::uint64_t total = 0;
    for (const auto& name : sys::list(path)) total += bytes_below(path / sys::native(name), counted);
    return total;
}

bool remove_item(const Item& item) {
    if (item.bucket == bucket::toolkits && sys::status(item.path).is_folder())
        return remove_toolkit(item.path);
    std::optional<sys::FileLock> lock;
    if (item.bucket == bucket::partial && item.digest) {
        const auto path = item.path.parent_path() / (item.digest->hex() + ".lock");
        lock = sys::FileLock::try_acquire(path, sys::FileLock::Kind::transient);
        if (!lock || !lock->is_exclusive()) return false;
        if (path == item.path) return true;
    }
    if (!sys::status(item.path).exists()) return false;  // another run has removed it meanwhile
    discard_or_throw(item.path);
    return true;
}

}  // namespace

bool discard(const sys::Path& entry) {
    // The temporary name is fixed, so that if this run is killed, the next run that replaces the entry finds
    // and removes the remains.
    const auto aside = entry.parent_path() / sys::native(".minictk-" + sys::text(entry.filename()));
    sys::remove_tree(aside);
    if (sys::try_move(entry, aside)) return sys::remove_tree(entry);
    if (sys::remove_tree(aside)) return true;
    sys::try_move(aside, entry);
    return false;
}

void discard_or_throw(const sys::Path& entry) {
    if (discard(entry)) return;
    throw failed("cannot remove all of " + sys::text(entry),
                 "check the cache's permissions, and that nothing is mounted in it");
}

bool is_writable(const sys::Path& root) {
    return std::ranges::all_of(bucket::all, [&](const auto name) { return sys::can_write(root / name); });
}

void hide_from_git(const sys::Path& root) {
    if (sys::is_present(root) && std::ranges::all_of(sys::list(root), is_bucket))
        sys::write_file(root / ".gitignore", ignore_all);
}

std::vector<Item> items(const sys::Path& root) {
    std::vector<Item> result;
    Counted counted;
    for (const auto bucket : bucket::all) {
        for (const auto& name : sys::list(root / bucket)) {
            const auto path = root / bucket / sys::native(name);
            result.push_back({.bucket = bucket,
                              .path = path,
                              .digest = Digest::parse(name.substr(0, 64)),
                              .bytes = bytes_below(path, counted),
                              .last_used = sys::status(path).mtime});
        }
    }
    return result;
}

std::vector<Item> remove_items(const sys::Path& root, const std::function<bool(const Item&)>& is_unwanted) {
    // Windows can neither list nor move a folder that another run is removing, so runs take turns there.
    std::optional<sys::FileLock> turn;
    if (sys::on_windows && sys::is_present(root))
        turn = sys::FileLock::acquire(root / "prune.lock", sys::FileLock::Kind::transient, Reporter(), "");
    std::vector<Item> removed;
    std::optional<Error> failure;
    for (const auto& item : items(root)) {
        try {
            if (is_unwanted(item) && remove_item(item)) removed.push_back(item);
        } catch (const Error& error) {
            if (!failure) failure = error;
        }
    }
    for (const auto bucket : bucket::all) sys::try_remove_empty_folder(root / bucket);
    if (failure) throw Error(*failure);
    const auto ignore = root / ".gitignore";
    if (std::ranges::none_of(sys::list(root), is_bucket) && sys::status(ignore).size == ignore_all.size() &&
        sys::read_plain_file(ignore, ignore_all.size()) == ignore_all)
        sys::try_remove_file(ignore);
    return removed;
}

}  // namespace minictk::cache
