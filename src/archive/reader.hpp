#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <optional>

#include "archive/index_builder.hpp"
#include "archive/unpacker.hpp"
#include "sys/machine.hpp"

struct archive;

namespace minictk::archive {

/// One pass of libarchive over one format, on the thread that made it. libarchive only ever reads: its disk
/// writer changes the umask and the working folder.
class Reader {
public:
    /// A tar, from the bytes that `next` gives until it gives none.
    explicit Reader(std::function<std::string_view()> next);
    /// A zip, by its central directory.
    explicit Reader(const sys::File& file);

    /// The next header; nothing at the end.
    std::optional<Header> next_header();
    /// Sends the current entry's content to the sink, and returns `file` with its hash.
    Entry read_content(Entry file, Sink& sink);
    /// Where in the stream the last header, or the end, was looked for.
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
