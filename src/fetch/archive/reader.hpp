#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/sys/machine.hpp"
#include "fetch/archive/unpacker.hpp"
#include "model/entry.hpp"

struct archive;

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

/// Checks one archive's entries, strips the top folder, and enforces the limits. Every failure is a check
/// error. The targets of links are checked later, in the merged tree.
class IndexBuilder {
public:
    /// Checks a header. For a regular file, returns its entry, which the caller must hash and pass to `add`.
    /// For a folder or a link, records the entry and returns nothing.
    std::optional<Entry> admit(const Header& header);
    void add(const Entry& entry);
    /// Counts bytes against the limit on unpacked size. Call it for bytes outside any entry, such as the
    /// bytes after the end of a tar.
    void count_bytes(std::uint64_t bytes);
    [[nodiscard]] FileIndex finish() const;

private:
    RelativePath strip(const std::string& name, bool is_folder);

    std::optional<std::string> top_;
    std::map<RelativePath, Entry> entries_;
    std::size_t count_ = 0;
    std::uint64_t bytes_ = 0;
};

/// Makes one pass over a tar or a zip with libarchive. Use it only on the thread that constructed it.
/// libarchive is used only for reading, because its disk writer changes the umask and the working folder.
class Reader {
public:
    /// Reads a tar. `next` returns the next bytes, or an empty view at the end.
    explicit Reader(std::function<std::string_view()> next);
    /// Reads a zip, through its central directory.
    explicit Reader(const sys::File& file);

    /// The next header; nothing at the end.
    std::optional<Header> next_header();
    /// Sends the current entry's content to the sink, and returns `file` with its hash.
    Entry read_content(Entry file, Sink& sink);
    /// Returns the offset in the stream at which libarchive last looked for a header or for the end mark.
    [[nodiscard]] std::uint64_t header_position() const;

private:
    void start();
    [[noreturn]] void fail() const;

    sys::Utf8Locale locale_;
    std::function<std::string_view()> next_;
    std::exception_ptr thrown_;
    std::uint64_t position_ = 0;  ///< this and the next two are for a zip
    std::uint64_t size_ = 0;
    std::string buffer_;
    hash::Sha256 hasher_;
    std::unique_ptr<::archive, int (*)(::archive*)> handle_;
};

}  // namespace minictk::archive
