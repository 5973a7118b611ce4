#include "fetch/archive/reader.hpp"
#include "base/errors.hpp"
#include "base/text/text.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

namespace minictk::archive {
namespace {

/// Returns the UTF-8 name or, if libarchive could not convert it, the name as stored. A later check rejects
/// names that are not UTF-8.
std::string either(const char* utf8, const char* stored) {
    return utf8 != nullptr ? utf8 : stored != nullptr ? stored : "";
}

Header header_of(archive_entry* entry) {
    Header header{.name = either(archive_entry_pathname_utf8(entry), archive_entry_pathname(entry))};
    if (header.name.empty()) throw bad_content("an entry's name is empty or not UTF-8");
    header.size = static_cast<std::uint64_t>(archive_entry_size(entry));
    header.mtime = archive_entry_mtime(entry);
    header.executable = (archive_entry_perm(entry) & 0111U) != 0;
    header.target = either(archive_entry_hardlink_utf8(entry), archive_entry_hardlink(entry));
    const auto type = archive_entry_filetype(entry);
    if (!header.target.empty()) {  // a hard link often has no type
        header.type = Header::Type::hard_link;
    } else if (type == AE_IFLNK) {
        header.type = Header::Type::link;
        header.target = either(archive_entry_symlink_utf8(entry), archive_entry_symlink(entry));
    } else if (type != AE_IFREG) {
        header.type = type == AE_IFDIR ? Header::Type::folder : Header::Type::special;
    }
    return header;
}

}  // namespace

Reader::Reader(std::function<std::string_view()> next)
    : next_(std::move(next)), handle_(archive_read_new(), &archive_read_free) {
    if (!handle_) throw std::bad_alloc();
    archive_read_support_format_tar(handle_.get());
    start();
}

Reader::Reader(const sys::File& file)
    : size_(file.size()), buffer_(64 << 10, '\0'), handle_(archive_read_new(), &archive_read_free) {
    if (!handle_) throw std::bad_alloc();
    next_ = [this, &file] {
        const auto count = file.read_at(position_, buffer_);
        position_ += count;
        return std::string_view(buffer_.data(), count);
    };
    archive_read_support_format_zip_seekable(handle_.get());
    archive_read_set_seek_callback(handle_.get(), [](::archive*, void* self, la_int64_t offset, int whence) {
        auto& reader = *static_cast<Reader*>(self);
        const auto base = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? reader.position_ : reader.size_;
        reader.position_ = std::min(base + static_cast<std::uint64_t>(offset), reader.size_);
        return static_cast<la_int64_t>(reader.position_);
    });
    archive_read_set_skip_callback(handle_.get(), [](::archive*, void* self, la_int64_t request) {
        auto& reader = *static_cast<Reader*>(self);
        const auto step = std::min(static_cast<std::uint64_t>(request), reader.size_ - reader.position_);
        reader.position_ += step;
        return static_cast<la_int64_t>(step);
    });
    start();
}

void Reader::start() {
    // Names with no stated encoding would otherwise be read in Windows' code page.
    if (sys::on_windows) archive_read_set_options(handle_.get(), "hdrcharset=UTF-8");
    archive_read_set_callback_data(handle_.get(), this);
    const auto read = [](::archive* handle, void* self, const void** bytes) -> la_ssize_t {
        auto& reader = *static_cast<Reader*>(self);
        try {
            const auto piece = reader.next_();
            *bytes = piece.data();
            return static_cast<la_ssize_t>(piece.size());
        } catch (...) {
            reader.thrown_ = std::current_exception();
            archive_set_error(handle, EIO, "read failed");
            return -1;
        }
    };
    archive_read_set_read_callback(handle_.get(), read);
    if (archive_read_open1(handle_.get()) != ARCHIVE_OK) fail();
}

void Reader::fail() const {
    if (thrown_) std::rethrow_exception(thrown_);
    if (archive_errno(handle_.get()) == ENOMEM) throw out_of_memory("unpacking");
    throw bad_content(fmt::format("it is damaged, or is not a .tar.xz, .zip or .tar file: {}",
                                  either(archive_error_string(handle_.get()), "unreadable data")));
}

std::optional<Header> Reader::next_header() {
    archive_entry* entry = nullptr;
    const int result = archive_read_next_header(handle_.get(), &entry);
    if (thrown_) fail();
    if (result == ARCHIVE_EOF) return std::nullopt;
    // Warnings here are about names and attributes that are checked or ignored anyway.
    if (result != ARCHIVE_OK && result != ARCHIVE_WARN) fail();
    return header_of(entry);
}

Entry Reader::read_content(Entry file, Sink& sink) {
    std::uint64_t done = 0;
    const auto take = [&](std::string_view bytes) {
        if (bytes.size() > file.size - done) {
            throw bad_content(fmt::format("'{}' is longer than its header says", file.path.str()));
        }
        hasher_.update(bytes);
        sink.write(bytes);
        done += bytes.size();
    };
    const auto fill_hole = [&](std::uint64_t end) {
        static const std::string zeros(64 << 10, '\0');
        while (done < end) take(std::string_view(zeros).substr(0, end - done));
    };

    sink.begin(file);
    for (;;) {
        const void* bytes = nullptr;
        std::size_t count = 0;
        la_int64_t offset = 0;
        const int result = archive_read_data_block(handle_.get(), &bytes, &count, &offset);
        if (result == ARCHIVE_EOF) break;
        if (result != ARCHIVE_OK) fail();  // some versions of libarchive report a bad CRC as a warning
        fill_hole(static_cast<std::uint64_t>(offset));
        take({static_cast<const char*>(bytes), count});
    }
    if (size_ != 0 && done != file.size) {
        throw bad_content(fmt::format("'{}' is shorter than its header says", file.path.str()));
    }
    fill_hole(file.size);  // a sparse file in a tar can end in a hole
    file.sha256 = hasher_.finish();
    sink.end(file);
    return file;
}

std::uint64_t Reader::header_position() const {
    return static_cast<std::uint64_t>(archive_read_header_position(handle_.get()));
}

}  // namespace minictk::archive
