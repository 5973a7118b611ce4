#include "support/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <lzma.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

#include "base/sys/machine.hpp"
#include "base/text/text.hpp"

namespace minictk::test {
namespace {

using Type = Archive::Entry::Type;

void check(archive* writer, la_ssize_t result) {
    if (result >= ARCHIVE_WARN) return;
    const char* reason = archive_error_string(writer);
    throw std::runtime_error(fmt::format("cannot build the archive: {}", reason != nullptr ? reason : "?"));
}

void set_format(archive* writer, Format format, bool names_are_text) {
    if (format == Format::zip || format == Format::stored_zip) {
        check(writer, archive_write_set_format_zip(writer));
        check(writer, archive_write_set_options(writer, "hdrcharset=UTF-8"));
        if (format == Format::stored_zip) check(writer, archive_write_zip_set_compression_store(writer));
    } else if (format == Format::pax) {
        check(writer, archive_write_set_format_pax(writer));
    } else {
        check(writer, archive_write_set_format_gnutar(writer));
        if (sys::on_windows && names_are_text)
            check(writer, archive_write_set_options(writer, "hdrcharset=UTF-8"));
    }
}

unsigned file_type(Type type) {
    switch (type) {
        case Type::folder:
            return AE_IFDIR;
        case Type::link:
            return AE_IFLNK;
        case Type::device:
            return AE_IFCHR;
        case Type::fifo:
            return AE_IFIFO;
        default:
            return AE_IFREG;
    }
}

void write_entry(archive* writer, const Archive::Entry& entry) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> owner(archive_entry_new(),
                                                                         archive_entry_free);
    auto* header = owner.get();
    const auto size = entry.type == Type::file ? entry.content.size() : 0;
    if (sys::on_windows && is_plain_text(entry.path)) {  // there, no locale makes plain bytes UTF-8
        archive_entry_copy_pathname_w(
            header, sys::Path(std::u8string(entry.path.begin(), entry.path.end())).wstring().c_str());
    } else {
        archive_entry_copy_pathname(header, entry.path.c_str());
    }
    archive_entry_set_mode(
        header, static_cast<decltype(archive_entry_mode(header))>(file_type(entry.type) | entry.mode));
    archive_entry_set_mtime(header, entry.mtime, 0);
    archive_entry_set_size(header, static_cast<la_int64_t>(size));
    if (entry.type == Type::link) archive_entry_copy_symlink(header, entry.content.c_str());
    if (entry.type == Type::hard_link) archive_entry_copy_hardlink(header, entry.content.c_str());
    check(writer, archive_write_header(writer, header));
    if (size > 0) check(writer, archive_write_data(writer, entry.content.data(), size));
}

la_ssize_t append(archive* /*writer*/, void* output, const void* bytes, std::size_t size) {
    static_cast<std::string*>(output)->append(static_cast<const char*>(bytes), size);
    return static_cast<la_ssize_t>(size);
}

}  // namespace

std::string Archive::full(std::string_view path) const {
    return top_.empty() ? std::string(path) : fmt::format("{}/{}", top_, path);
}

Archive& Archive::add(Entry entry) {
    entries_.push_back(std::move(entry));
    return *this;
}

Archive& Archive::file(std::string_view path, std::string content, unsigned mode, std::int64_t mtime) {
    return add({full(path), Type::file, std::move(content), mode, mtime});
}

Archive& Archive::folder(std::string_view path, unsigned mode) {
    return add({full(path), Type::folder, "", mode});
}

Archive& Archive::link(std::string_view path, std::string target) {
    return add({full(path), Type::link, std::move(target), 0777});
}

Archive& Archive::hard_link(std::string_view path, std::string_view target) {
    return add({full(path), Type::hard_link, full(target)});
}

Archive& Archive::device(std::string_view path) {
    return add({full(path), Type::device});
}

Archive& Archive::fifo(std::string_view path) {
    return add({full(path), Type::fifo});
}

Archive& Archive::remove(std::string_view path) {
    std::erase_if(entries_, [whole = full(path)](const Entry& entry) { return entry.path == whole; });
    return *this;
}

std::string Archive::bytes(Format format) const {
    const sys::Utf8Locale locale;
    std::string output;
    const std::unique_ptr<archive, int (*)(archive*)> owner(archive_write_new(), archive_write_free);
    auto* writer = owner.get();
    set_format(writer, format, std::all_of(entries_.begin(), entries_.end(), [](const Entry& entry) {
                   return is_plain_text(entry.path);
               }));
    check(writer, archive_write_set_bytes_in_last_block(writer, 1));
    check(writer, archive_write_open(writer, &output, nullptr, append, nullptr));
    for (const auto& entry : entries_) write_entry(writer, entry);
    check(writer, archive_write_close(writer));
    return format == Format::tar_xz ? xz(output) : output;
}

std::string xz(std::string_view bytes) {
    std::string output(lzma_stream_buffer_bound(bytes.size()), '\0');
    std::size_t size = 0;
    const auto result = lzma_easy_buffer_encode(
        0, LZMA_CHECK_CRC64, nullptr, reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(),
        reinterpret_cast<std::uint8_t*>(output.data()), &size, output.size());
    if (result != LZMA_OK) throw std::runtime_error("cannot compress with xz");
    return output.substr(0, size);
}

std::string xz_with_dictionary(std::string_view bytes, unsigned bits) {
    // The block's header ends in the LZMA2 filter's id, a length of 1, the dictionary's code, padding and a
    // CRC.
    auto stream = xz(bytes);
    auto* header = reinterpret_cast<std::uint8_t*>(&stream[LZMA_STREAM_HEADER_SIZE]);
    const std::size_t crc_at = header[0] * std::size_t{4};
    const auto filter_at = stream.rfind("\x21\x01", LZMA_STREAM_HEADER_SIZE + crc_at - 3);
    stream.at(filter_at + 2) = static_cast<char>((bits - 12) * 2);
    const auto crc = lzma_crc32(header, crc_at, 0);
    for (std::size_t byte = 0; byte < 4; ++byte)
        header[crc_at + byte] = static_cast<std::uint8_t>(crc >> (8 * byte));
    return stream;
}

std::string tar_header(std::string_view path, std::uint64_t size, char type) {
    std::string header(512, '\0');
    const auto put = [&](std::size_t at, std::string_view field) { header.replace(at, field.size(), field); };
    put(0, path);
    put(100, "0000644");
    // GNU's binary form of the size, since the octal one ends at 8 GiB.
    header[124] = '\x80';
    for (std::size_t byte = 0; byte < 8; ++byte) header[135 - byte] = static_cast<char>(size >> (8 * byte));
    put(136, fmt::format("{:011o}", archive_time));
    put(148, "        ");
    header[156] = type;
    put(257, "ustar  ");
    unsigned sum = 0;
    for (const char byte : header) sum += static_cast<unsigned char>(byte);
    put(148, fmt::format("{:06o}", sum) + '\0');
    return header;
}

}  // namespace minictk::test
