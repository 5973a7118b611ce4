#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/digest.hpp"
#include "base/relative_path.hpp"

namespace minictk {

/// One file, symbolic link or empty folder. Other folders are implied by what they hold.
struct Entry {
    enum class Type { file, link, folder };

    RelativePath path;
    Type type = Type::file;
    bool executable = false;  ///< this and the next three are for files
    std::uint64_t size = 0;
    std::int64_t mtime = 0;
    Digest sha256;
    std::string target;  ///< for links

    [[nodiscard]] bool is_file() const { return type == Type::file; }
    [[nodiscard]] bool is_link() const { return type == Type::link; }
    [[nodiscard]] bool is_folder() const { return type == Type::folder; }
    [[nodiscard]] bool same_content(const Entry& other) const {
        return type == other.type && sha256 == other.sha256 && target == other.target;
    }
    [[nodiscard]] Entry with_content(const Digest& digest, std::uint64_t bytes) const {
        auto changed = *this;
        changed.sha256 = digest;
        changed.size = bytes;
        return changed;
    }
    bool operator==(const Entry&) const = default;
};

/// The entries below an archive's top-level folder, sorted by path.
using FileIndex = std::vector<Entry>;

/// Returns one hash of everything that an archive unpacks to. Lock files and receipts store it, so its
/// definition, in docs/reference/formats.md, must never change.
Digest content_hash(const FileIndex& index);

/// Returns true for the entries of an archive that are to be kept.
using EntryFilter = std::function<bool(const Entry&)>;

inline bool every_entry(const Entry& /*entry*/) {
    return true;
}

}  // namespace minictk
