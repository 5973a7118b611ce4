#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "model/entry.hpp"

namespace minictk::archive {

/// An entry as the archive states it.
struct Header {
    enum class Type { file, folder, link, hard_link, special };

    std::string name;
    Type type = Type::file;
    std::string target;
    std::uint64_t size = 0;
    std::int64_t mtime = 0;
    bool executable = false;
};

/// Checks one archive's entries, strips the top folder, and keeps to the limits. Whatever fails is a check
/// error. Where links lead is judged later, on the merged tree.
class IndexBuilder {
public:
    /// If the header is of a file with content, returns its entry, to be given to `add` with its hash.
    std::optional<Entry> admit(const Header& header);
    void add(const Entry& entry);
    /// Counts bytes against the limit on unpacked size, such as those after the end of a tar.
    void count_bytes(std::uint64_t bytes);
    [[nodiscard]] FileIndex finish() const;

private:
    RelativePath strip(const std::string& name, bool is_folder);

    std::optional<std::string> top_;
    std::map<RelativePath, Entry> entries_;
    std::size_t count_ = 0;
    std::uint64_t bytes_ = 0;
};

}  // namespace minictk::archive
