#pragma once

#include <cstdint>
#include <iosfwd>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/sys/path.hpp"

namespace minictk::test {

using Path = sys::Path;
using Strings = std::vector<std::string>;
using sys::text;

/// An empty folder, named by a path with no links in it, that is removed with all it holds.
class TempDir {
public:
    TempDir();
    TempDir(const TempDir&) = delete;
    TempDir& operator=(const TempDir&) = delete;
    ~TempDir();

    [[nodiscard]] const Path& path() const { return path_; }
    Path operator/(std::string_view utf8) const { return path_ / sys::native(utf8); }

private:
    Path path_;
};

/// Makes the parent folders too, and overwrites in place.
void put_file(const Path& path, std::string_view bytes);
std::string file_text(const Path& path);
/// Whether anything is there, a dangling link included.
bool present(const Path& path);
/// Sorted; none if the folder is missing.
Strings names_in(const Path& folder);

std::string sha256_hex(std::string_view bytes);
/// Bytes that do not compress, the same for the same seed.
std::string noise(std::size_t size, std::uint64_t seed = 1);

/// All that is below a folder: for each relative path its type and permissions, and a file's time and hash
/// or a link's target. The folder itself is ".", and a missing one has no entries.
struct Snapshot {
    std::map<std::string, std::string> entries;

    /// Without `path` and what is below it.
    [[nodiscard]] Snapshot without(const std::string& path) const;
    /// The paths of the files and links.
    [[nodiscard]] Strings files() const;
    bool operator==(const Snapshot&) const = default;
};
std::ostream& operator<<(std::ostream& stream, const Snapshot& snapshot);

/// Leaves out the times in `.minictk`, which say when the receipt was written.
Snapshot snapshot(const Path& folder);

}  // namespace minictk::test
