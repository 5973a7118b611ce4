#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/entry.hpp"

// A pack holds an archive's files in a form that is quick to read. It is a folder, the same in a cache and on
// a mirror, with `index.zst` and the parts that the index lists.
//
// Files lie end to end in streams, so that zstd can find that one library repeats another. A stream is cut
// into parts, each a zstd frame in a file of its own, so that parts can be left out, or decoded side by side.
// It is not a tar, because the index comes with every file's hash, and tar's headers would only repeat it.
namespace minictk::formats {

inline constexpr std::string_view pack_index_name = "index.zst";

struct PackPart {
    std::string name;  ///< of its file
    Checksum stored;   ///< of that file, unless `PackIndex::has_checksums` is false
    std::uint64_t unpacked_size = 0;

    /// A part is named by its hash, so a pack that is made again cannot be mixed up with the old one.
    static std::string name_for(const Digest& sha256) { return sha256.hex() + ".zst"; }
};

struct PackStream {
    std::vector<std::size_t> files;  ///< positions in `PackIndex::files`
    std::vector<PackPart> parts;

    /// Plans for one more file, in parts of at most `part_bytes`. Only a larger file than that is split.
    void make_room(std::uint64_t size, std::uint64_t part_bytes);
};

struct PackIndex {
    Digest archive;
    /// All of the archive's. A file that is in no stream was a hard link, or was left out of the pack.
    FileIndex files;
    std::vector<PackStream> streams;
    bool has_checksums = true;  ///< false for format 1
};

/// The bytes of one file that lie in one part.
struct PackPiece {
    std::size_t file = 0;
    std::uint64_t offset = 0;  ///< in the file
    std::uint64_t size = 0;
};

/// For each part of the stream, what it holds, in order.
std::vector<std::vector<PackPiece>> pieces_of(const PackStream& stream, const FileIndex& files);

std::string write_pack_index(const PackIndex& index);
PackIndex read_pack_index(std::string_view bytes, const std::string& origin);

}  // namespace minictk::formats
