#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

// Looking after a cache. Only minictk's own folders in it are touched.
namespace minictk {

struct CacheEntry {
    /// packed, original, manifests, seen, partial, store or toolkits; later releases may add kinds
    std::string kind;
    std::string sha256;      ///< of the archive or manifest; empty for a project's toolkit or a stray file
    std::uint64_t size = 0;  ///< bytes that entries share count once, for the store if it has them
    std::int64_t last_used = 0;         ///< in seconds since 1970
    std::filesystem::path prefix = {};  ///< of a toolkit; empty for the other kinds
};

std::vector<CacheEntry> cache_entries(const std::filesystem::path& cache_dir);

/// Removes the entries that `is_unwanted` picks, but none that a run is working on, and returns them.
std::vector<CacheEntry> remove_cache_entries(const std::filesystem::path& cache_dir,
                                             const std::function<bool(const CacheEntry&)>& is_unwanted);

}  // namespace minictk
