#include "fetch/archive/pack_reader.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/errors.hpp"
#include "base/limits.hpp"
#include "base/sys/folder.hpp"
#include "base/text/text.hpp"
#include "fetch/archive/stream.hpp"

namespace minictk::archive {
namespace {

/// Opens a file that the pack must have. If the pack's folder exists without the file, the pack is damaged.
sys::File open_member(const sys::Path& folder, std::string_view name) {
    if (!sys::status(sys::real_path(folder / name)).is_file() && sys::status(folder).exists())
        throw bad_content(fmt::format("it has no file {}", name));
    return {folder / name, sys::File::Access::read};
}

std::uint32_t crc_of(const sys::File& file) {
    std::uint32_t crc = 0;
    file.read_range(0, file.size(), [&](std::string_view bytes) { crc = crc32(bytes, crc); });
    return crc;
}

}  // namespace

StoredIndex read_index(const sys::File& file, const Digest& archive) {
    // The file is read into memory once, so that the same bytes are hashed and decoded even if
    // the file changes.
    if (file.size() > limits::pack_index_bytes) throw bad_content("its index is too large");
    std::string stored;
    file.read_range(0, limits::pack_index_bytes, [&](std::string_view bytes) { stored += bytes; });
    const auto decode = decode_zstd([rest = std::string_view(stored)](std::span<char> output) mutable {
        const auto count = rest.copy(output.data(), output.size());
        rest.remove_prefix(count);
        return count;
    });
    std::string text;
    std::string buffer(64 << 10, '\0');
    while (const auto count = decode(buffer)) {
        text.append(buffer, 0, count);
        if (text.size() > limits::pack_index_bytes) throw bad_content("its index is too large");
    }
    auto index = formats::read_pack_index(text, "its index");
    if (index.archive != archive) throw bad_content("it was made from a different archive");
    return {.index = std::move(index), .checksum = {.sha256 = hash::sha256(stored), .size = stored.size()}};
}

StoredIndex read_index(const sys::Path& folder, const Digest& archive) {
    return read_index(open_member(folder, formats::pack_index_name), archive);
}

OpenChunk chunks_in(const sys::Path& folder, const Reporter& reporter) {
    return [folder, &reporter](const formats::PackChunk& chunk) {
        // A missing chunk does not mean damage, since another run may have replaced the pack. Opening it here
        // throws an ordinary "missing" error instead of `bad_content`.
        if (chunk.has_checksum() && !sys::status(folder / chunk.name).exists())
            return sys::File(folder / chunk.name, sys::File::Access::read);
        auto file = open_member(folder, chunk.name);
        if (chunk.sha256) {
            if (auto verified = Verifier(*chunk.sha256, chunk.size).finish(file, reporter))
                return std::move(*verified).take();
        } else if (!chunk.crc32 || (file.size() == chunk.size && crc_of(file) == chunk.crc32)) {
            return file;
        }
        throw bad_content(fmt::format("its chunk {} has the wrong checksum", chunk.name));
    };
}

Pack::Pack(formats::PackIndex index, const EntryFilter& filter, bool hashes_files, OpenChunk open)
    : files_(std::move(index.files)), hashes_files_(hashes_files), open_(std::move(open)) {
    auto to_read = choose_files(index.streams, filter);
    for (const auto& stream : index.streams) {
        if (!stream.chunks.at(0).has_checksum()) hashes_files_ = true;
        const auto pieces_by_chunk = formats::pieces_of(stream, files_);
        bool is_picked = false;
        for (std::size_t i = 0; i < pieces_by_chunk.size(); ++i) {
            std::vector<Piece> pieces;
            for (const auto& piece : pieces_by_chunk[i]) {
                if (piece.offset == 0) is_picked = to_read.erase(piece.file) > 0;  // no file is read twice
                pieces.push_back({piece, is_picked});
            }
            while (!pieces.empty() && !pieces.back().is_picked) pieces.pop_back();
            if (pieces.empty()) continue;
            for (const auto& piece : pieces) unpacked_size_ += piece.size;
            const bool continues_file = pieces.front().offset > 0 && pieces.front().is_picked;
            if (!hashes_files_ || !continues_file) steps_.emplace_back();
            steps_.back().push_back({.chunk = stream.chunks[i], .pieces = std::move(pieces)});
        }
    }
    if (steps_.empty()) steps_.emplace_back();
}

/// Returns the positions in the index of the files to read. If a picked file is in no stream, a stored file
/// with the same content is read instead.
std::set<std::size_t> Pack::choose_files(const std::vector<formats::PackStream>& streams,
                                         const EntryFilter& filter) {
    std::set<std::size_t> chosen;
    std::set<std::size_t> stored;
    std::map<Digest, std::size_t> holders;
    for (const auto& stream : streams) {
        for (const auto position : stream.files) {
            stored.insert(position);
            holders.emplace(files_[position].sha256, position);
        }
    }
    for (std::size_t position = 0; position < files_.size(); ++position) {
        const auto& file = files_[position];
        if (!file.is_file() || !filter(file)) continue;
        const auto holder = holders.find(file.sha256);
        if (holder == holders.end() || files_[holder->second].size != file.size) {
            lists_all_picked_ = false;
        } else {
            chosen.insert(stored.contains(position) ? position : holder->second);
        }
    }
    return chosen;
}

std::vector<formats::PackChunk> Pack::needed_chunks() const {
    std::vector<formats::PackChunk> chunks;
    for (const auto& steps : steps_) {
        for (const auto& step : steps) chunks.push_back(step.chunk);
    }
    return chunks;
}

std::vector<std::uint64_t> Pack::chunks() const {
    std::vector<std::uint64_t> sizes;
    for (const auto& steps : steps_) {
        auto& size = sizes.emplace_back();
        // Format 1 does not record a chunk's compressed size, so it is estimated as a quarter of the
        // unpacked size.
        for (const auto& step : steps)
            size += step.chunk.size != 0 ? step.chunk.size : step.chunk.unpacked_size / 4;
    }
    return sizes;
}

void Pack::prepare(std::size_t chunk) {
    if (auto& steps = steps_.at(chunk); !steps.empty()) steps.front().file = open_(steps.front().chunk);
}

void Pack::read(std::size_t chunk, Sink& sink, const OnProgress& progress) {
    hash::Sha256 hasher;
    std::string buffer(512 << 10, '\0');
    for (auto& step : steps_.at(chunk)) {
        const auto input = step.file ? *std::exchange(step.file, std::nullopt) : open_(step.chunk);
        const auto decode = decode_zstd(decode_plain(input, [](double /*share*/) {}));
        for (const auto& piece : step.pieces) {
            std::uint64_t done = 0;
            do {
                const auto count = std::min<std::uint64_t>(buffer.size(), piece.size - done);
                if (decode(std::span(buffer).first(count)) < count) throw bad_content("it ends early");
                if (count > 0) progress(static_cast<double>(count) / static_cast<double>(unpacked_size_));
                if (piece.is_picked)
                    deliver(piece, piece.offset + done, {buffer.data(), count}, sink, hasher);
                done += count;
            } while (done < piece.size);
        }
    }
}

void Pack::deliver(const Piece& piece, std::uint64_t offset, std::string_view bytes, Sink& sink,
                   hash::Sha256& hasher) const {
    const auto& file = files_[piece.file];
    if (!hashes_files_ && piece.size < file.size) return sink.write_at(file, offset, bytes);
    if (offset == 0) sink.begin(file);
    if (hashes_files_) hasher.update(bytes);
    sink.write(bytes);
    if (offset + bytes.size() < file.size) return;
    if (hashes_files_ && hasher.finish() != file.sha256)
        throw bad_content(fmt::format("'{}' has the wrong hash", file.path.str()));
    sink.end(file);
}

}  // namespace minictk::archive
