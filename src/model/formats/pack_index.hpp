#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/entry.hpp"

// A pack holds an archive's files in a form that is quick to read. It is a folder, the same in a cache and on
// a mirror, with `index.zst` and the chunks that the index lists.
//
// Files are concatenated into streams, so that zstd can find the content that one library shares with
// another. A stream is cut into chunks, each a zstd frame in a file of its own, so that chunks can be left
// out, or decoded in parallel. It is not a tar, because the index describes every file, and tar's headers
// would only repeat it.
namespace minictk::formats {

/// The folder in a cache or mirror that holds the packs, each named by its archive's hash.
inline constexpr std::string_view packs_folder_name = "packed-v2";
inline constexpr std::string_view pack_index_name = "index.zst";

/// One zstd frame of a stream. A mirror's chunk has a SHA-256. A chunk that a cache made for itself has a
/// CRC, which detects damage just as well in a tenth of the time. In format 1, a chunk has no checksum and no
/// size.
struct PackChunk {
    std::string name;  ///< the chunk's file name
    std::uint64_t size = 0;
    std::optional<Digest> sha256;
    std::optional<std::uint32_t> crc32;
    std::uint64_t unpacked_size = 0;

    /// Returns the chunk's file name. The name is made from the checksum, so that the chunks of a rebuilt
    /// pack cannot be confused with the old chunks.
    [[nodiscard]] std::string name_by_checksum() const;
    [[nodiscard]] bool has_checksum() const { return sha256 || crc32; }
};

struct PackStream {
    std::vector<std::size_t> files;  ///< positions in `PackIndex::files`
    std::vector<PackChunk> chunks;

    /// Reserves room for one more file of `size` bytes, in chunks of at most `chunk_bytes`. A file is split
    /// across chunks only if it is larger than `chunk_bytes`.
    void make_room(std::uint64_t size, std::uint64_t chunk_bytes);
};

struct PackIndex {
    Digest archive;
    /// Every entry of the archive. A file that is in no stream was a hard link, or was left out of the pack.
    FileIndex files;
    std::vector<PackStream> streams;

    /// Whether every chunk has a SHA-256, so that the hash of the index covers every byte of the pack.
    [[nodiscard]] bool has_hashes() const;
};

/// The part of one file that is in one chunk.
struct PackPiece {
    std::size_t file = 0;
    std::uint64_t offset = 0;  ///< in the file
    std::uint64_t size = 0;
};

/// Returns, for each chunk of the stream, the pieces of files that it holds, in order.
std::vector<std::vector<PackPiece>> pieces_of(const PackStream& stream, const FileIndex& files);

std::string write_pack_index(const PackIndex& index);
PackIndex read_pack_index(std::string_view bytes, const std::string& origin);

}  // namespace minictk::formats
