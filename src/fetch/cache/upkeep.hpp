#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "base/digest.hpp"
#include "base/sys/path.hpp"

// Listing and pruning the whole cache. Only the cache's own folders are touched, whatever else
// the root holds.
namespace minictk::cache {

struct Item {
    std::string_view bucket;
    sys::Path path;
    std::optional<Digest> digest;  ///< nothing for a project's toolkit or a stray temporary file
    std::uint64_t bytes = 0;       ///< excludes the bytes that it shares with an earlier item
    std::int64_t last_used = 0;

    /// The bucket's name without its version, such as "packed".
    [[nodiscard]] std::string_view kind() const { return bucket.substr(0, bucket.find('-')); }
};

/// Whether this user can add entries of every kind. In a cache that several users share, a bucket is often
/// writable only for the user who made it.
bool is_writable(const sys::Path& root);
/// Gives the cache a `.gitignore`, since CI systems keep the cache inside the checkout. Does nothing if
/// `root` holds anything other than buckets.
void hide_from_git(const sys::Path& root);

std::vector<Item> items(const sys::Path& root);

/// Removes an entry, moving it aside first so that no reader finds half of it. Returns whether it is gone.
bool discard(const sys::Path& entry);
void discard_or_throw(const sys::Path& entry);

/// Removes the items that `is_unwanted` picks, and returns them. Items that a run is using are skipped. If an
/// item cannot be removed, the other items are still removed, and then it throws.
std::vector<Item> remove_items(const sys::Path& root, const std::function<bool(const Item&)>& is_unwanted);

}  // namespace minictk::cache
