#include "model/formats/pack_index.hpp"

#include <algorithm>

#include "base/text/text.hpp"
#include "model/formats/records.hpp"

namespace minictk::formats {
namespace {

constexpr int newest_pack_format = 2;

/// Reads the file list of a pack's index. An index can come from a mirror, so its entries get the same checks
/// as an archive's.
FileIndex read_pack_files(const JsonView& json) {
    FileIndex files;
    std::uint64_t total = 0;
    for (const auto& item : json.items()) {
        auto file = read_entry(item);
        if (!files.empty() && !(files.back().path < file.path)) item.fail("is out of order");
        if (file.mtime < 0 || file.mtime > limits::latest_time || file.target.size() > limits::path_bytes)
            item.fail("has an unusable time or target");
        if (file.size > limits::unpacked_bytes - total || files.size() == limits::archive_entries)
            json.fail("is too large");
        total += file.size;
        files.push_back(std::move(file));
    }
    return files;
}

/// Reads the chunks of a stream that has `size` bytes.
std::vector<PackChunk> read_pack_chunks(const JsonView& json, std::uint64_t size) {
    std::vector<PackChunk> chunks;
    for (const auto& item : json.items()) {
        PackChunk chunk{.size = item.at("size").count(), .unpacked_size = item.at("unpacked_size").count()};
        if (const auto crc32 = item.find("crc32"); crc32 && !item.find("sha256")) {
            chunk.crc32 = static_cast<std::uint32_t>(crc32->count());
        } else {
            chunk.sha256 = item.at("sha256").digest();
        }
        chunk.name = chunk.name_by_checksum();
        if (chunk.size > limits::archive_bytes || chunk.unpacked_size > size) item.fail("is too large");
        if (chunk.unpacked_size == 0 && (size > 0 || !chunks.empty())) item.fail("is empty");
        size -= chunk.unpacked_size;
        chunks.push_back(std::move(chunk));
    }
    if (size > 0 || chunks.empty()) json.fail("must hold all of the stream's files");
    return chunks;
}

}  // namespace

std::string PackChunk::name_by_checksum() const {
    return sha256 ? sha256->hex() + ".zst" : fmt::format("{:08x}-{}.zst", crc32.value_or(0), size);
}

bool PackIndex::has_hashes() const {
    return std::ranges::all_of(streams, [](const PackStream& stream) {
        return std::ranges::all_of(stream.chunks,
                                   [](const PackChunk& chunk) { return chunk.sha256.has_value(); });
    });
}

void PackStream::make_room(std::uint64_t size, std::uint64_t chunk_bytes) {
    if (chunks.empty() ||
        (chunks.back().unpacked_size > 0 && chunks.back().unpacked_size + size > chunk_bytes))
        chunks.emplace_back();
    // A large file gets chunks of equal size, which take equally long to read.
    for (auto left = (size + chunk_bytes - 1) / chunk_bytes; left > 1; --left) {
        chunks.back().unpacked_size = size / left;
        size -= chunks.back().unpacked_size;
        chunks.emplace_back();
    }
    chunks.back().unpacked_size += size;
}

std::vector<std::vector<PackPiece>> pieces_of(const PackStream& stream, const FileIndex& files) {
    std::vector<std::vector<PackPiece>> pieces(stream.chunks.size());
    std::size_t chunk = 0;
    auto room = stream.chunks.at(0).unpacked_size;
    for (const auto file : stream.files) {
        std::uint64_t offset = 0;
        do {
            if (room == 0 && files[file].size > 0) room = stream.chunks.at(++chunk).unpacked_size;
            const auto size = std::min(room, files[file].size - offset);
            pieces[chunk].push_back({.file = file, .offset = offset, .size = size});
            offset += size;
            room -= size;
        } while (offset < files[file].size);
    }
    return pieces;
}

std::string write_pack_index(const PackIndex& index) {
    const auto write_chunk = [](const PackChunk& chunk) {
        auto json = Json::object().set("size", chunk.size).set("unpacked_size", chunk.unpacked_size);
        if (chunk.sha256) json.set("sha256", chunk.sha256->hex());
        if (chunk.crc32) json.set("crc32", *chunk.crc32);
        return json;
    };
    const auto write_stream = [&](const PackStream& stream) {
        return Json::object()
            .set("files", Json::array(stream.files, [](std::size_t position) { return position; }))
            .set("parts", Json::array(stream.chunks, write_chunk));
    };
    return Json::object()
        .set("format", newest_pack_format)
        .set("archive_sha256", index.archive.hex())
        .set("files", Json::array(index.files, write_entry))
        .set("streams", Json::array(index.streams, write_stream))
        .dump();
}

PackIndex read_pack_index(std::string_view bytes, const std::string& origin) {
    const auto json = JsonView::parse(bytes, origin, "", limits::pack_index_values);
    json.require_format(newest_pack_format);
    PackIndex index{.archive = json.at("archive_sha256").digest(),
                    .files = read_pack_files(json.at("files"))};
    const bool is_format_1 = json.at("format").count() == 1;
    std::uint64_t total = 0;
    // In format 1, a stream is just a list of file positions. It has one chunk, which is named after the
    // stream's number.
    for (const auto& item : json.at(is_format_1 ? "parts" : "streams").items()) {
        PackStream stream;
        std::uint64_t size = 0;
        for (const auto& file : (is_format_1 ? item : item.at("files")).items()) {
            const auto position = file.count();
            if (position >= index.files.size() || !index.files[position].is_file())
                file.fail("does not refer to a file");
            // A file can be listed twice: an archive may contain it twice, and a pack that was written while
            // the archive was being read keeps both copies.
            size += index.files[position].size;
            if (total + size > limits::unpacked_bytes) file.fail("is too large");
            stream.files.push_back(position);
        }
        if (!is_format_1) {
            stream.chunks = read_pack_chunks(item.at("parts"), size);
        } else {
            stream.chunks = {{.name = std::to_string(index.streams.size()) + ".zst", .unpacked_size = size}};
        }
        total += size;
        index.streams.push_back(std::move(stream));
    }
    return index;
}

}  // namespace minictk::formats
