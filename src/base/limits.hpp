#pragma once

#include <cstddef>
#include <cstdint>

// Limits on input. Each is well above real use, and docs/reference/limits.md lists them all.
namespace minictk::limits {

inline constexpr std::uint64_t mib = std::uint64_t{1} << 20;
inline constexpr std::uint64_t gib = std::uint64_t{1} << 30;

inline constexpr std::uint64_t manifest_bytes = 4 * mib;  // pins files and lock files too
inline constexpr std::uint64_t index_bytes = 512 * mib;   // receipts and journals
inline constexpr std::uint64_t pack_index_bytes = 128 * mib;
inline constexpr std::size_t pack_index_values = 2'000'000;
inline constexpr std::size_t json_values = 8'000'000;
// The dots in minictk.toml. Each dot can nest a table, and toml++ recurses through nested tables.
inline constexpr std::size_t project_dots = 2000;
inline constexpr std::size_t list_items = 5000;
inline constexpr std::size_t patterns = 1000;
inline constexpr std::size_t json_depth = 32;
inline constexpr std::uint64_t archive_bytes = 16 * gib;
inline constexpr std::uint64_t unpacked_bytes = 32 * gib;
inline constexpr std::size_t archive_entries = 200'000;
inline constexpr std::size_t path_bytes = 1024;
inline constexpr std::size_t name_bytes = 255;
inline constexpr std::int64_t latest_time = 0xFFFF'FFFF;  // the latest that every file system can store
inline constexpr int link_hops = 40;
inline constexpr std::uint64_t decoder_memory = 256 * mib;
inline constexpr std::size_t tree_entries = 1'000'000;  // the files and folders of a source tree
inline constexpr std::uint64_t source_bytes = 16 * mib;
inline constexpr std::uint64_t log_bytes = 64 * mib;
inline constexpr std::size_t log_line_bytes = 4096;
inline constexpr int redirects = 10;
inline constexpr std::uint64_t slowest_bytes_per_second = 1000;  // anything slower is a stall

}  // namespace minictk::limits
