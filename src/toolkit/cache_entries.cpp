#include "fetch/cache/buckets.hpp"
#include "fetch/cache/toolkits.hpp"
#include "fetch/cache/upkeep.hpp"
#include "minictk/cache.hpp"

namespace minictk {
namespace {

CacheEntry describe_item(const cache::Item& item) {
    return {
        .kind = std::string(item.bucket.substr(0, item.bucket.find('-'))),
        .sha256 = item.digest ? item.digest->hex() : "",
        .size = item.bytes,
        .last_used = item.last_used,
        .prefix = item.bucket == cache::bucket::toolkits ? cache::toolkit_prefix(item.path) : sys::Path()};
}

std::vector<CacheEntry> describe_items(const std::vector<cache::Item>& items) {
    std::vector<CacheEntry> entries;
    for (const auto& item : items) entries.push_back(describe_item(item));
    return entries;
}

}  // namespace

std::vector<CacheEntry> cache_entries(const std::filesystem::path& cache_dir) {
    return describe_items(cache::items(cache_dir));
}

std::vector<CacheEntry> remove_cache_entries(const std::filesystem::path& cache_dir,
                                             const std::function<bool(const CacheEntry&)>& is_unwanted) {
    return describe_items(cache::remove_items(
        cache_dir, [&](const cache::Item& item) { return is_unwanted(describe_item(item)); }));
}

}  // namespace minictk
