#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "base/digest.hpp"
#include "base/sys/path.hpp"

// Looking after the cache as a whole. Only its own folders are touched, whatever else the root holds.
namespace minictk::cache {

struct Item {
    std::string_view bucket;
    sys::Path path;
    std::optional<Digest> digest;  ///< nothing for a project's toolkit or a stray temporary file
    std::uint64_t bytes = 0;       ///< without those that it shares with an earlier item
    std::int64_t last_used = 0;
};

std::vector<Item> items(const sys::Path& root);

/// Removes an entry, moving it aside first so that no reader finds half of it. Returns whether it is gone.
bool discard(const sys::Path& entry);
void discard_or_throw(const sys::Path& entry);

/// Removes the items that `is_unwanted` picks, but none that a run is working on, and returns them.
std::vector<Item> remove_items(const sys::Path& root, const std::function<bool(const Item&)>& is_unwanted);

}  // namespace minictk::cache
