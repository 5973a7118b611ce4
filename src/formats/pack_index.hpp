#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/entry.hpp"

namespace minictk::formats {

/// The table of contents of a `packed` cache entry.
struct PackIndex {
    Digest archive;
    FileIndex files;
    /// For each part, the positions in `files` of those whose bytes it holds, in order. A file that is in no
    /// part was a hard link, and has the hash of one that is.
    std::vector<std::vector<std::size_t>> parts;
};

std::string write_pack_index(const PackIndex& index);
PackIndex read_pack_index(std::string_view bytes, const std::string& origin);

}  // namespace minictk::formats
