#pragma once

#include <array>
#include <string_view>

#include "model/formats/pack_index.hpp"

// The cache's folders. Each name carries its format's version: a new format gets a new folder.
namespace minictk::cache::bucket {

inline constexpr std::string_view packed = formats::packs_folder_name;
inline constexpr std::string_view old_packed = "packed-v1";    ///< packs of format 1, which are only read
inline constexpr std::string_view original = "original-v1";    ///< an archive for each hash
inline constexpr std::string_view manifests = "manifests-v1";  ///< a manifest for each hash
inline constexpr std::string_view seen = "seen-v1";        ///< the hash of the manifest last seen under a key
inline constexpr std::string_view partial = "partial-v1";  ///< work in progress, and its locks
inline constexpr std::string_view store = "store-v1";      ///< an archive's unpacked files for each hash
inline constexpr std::string_view toolkits = "toolkits-v1";  ///< a toolkit for each selection or project

/// When several entries share bytes, the bytes are counted for the entry whose bucket comes first here.
inline constexpr std::array all{packed, old_packed, original, manifests, seen, partial, store, toolkits};

}  // namespace minictk::cache::bucket
