#pragma once

#include <optional>
#include <set>

#include "fetch/archive/unpacker.hpp"
#include "model/formats/pack_index.hpp"

// Reading packs, whose format is in formats/pack_index.hpp. Damaged bytes throw an error with the cause
// `bad_content`.
namespace minictk::archive {

/// A pack's index, and the checksum of the file that it was read from.
struct StoredIndex {
    formats::PackIndex index;
    Checksum checksum;
};

/// Reads a pack's `index.zst`. Throws unless the pack was made from the archive with the hash `archive`.
StoredIndex read_index(const sys::File& file, const Digest& archive);
StoredIndex read_index(const sys::Path& folder, const Digest& archive);

/// Opens a chunk's file and verifies its checksum.
using OpenChunk = std::function<sys::File(const formats::PackChunk&)>;
OpenChunk chunks_in(const sys::Path& folder, const Reporter& reporter);

/// Reads the files that the filter picks from a pack, and skips as much of the rest as it can.
class Pack final : public Unpacker {
public:
    /// The chunks' checksums prove only that the files are what the index's author wrote. Set `hashes_files`
    /// if that author is not trusted. Each file is then checked against its own hash, so the chunks that a
    /// file spans are read by a single thread.
    Pack(formats::PackIndex index, const EntryFilter& filter, bool hashes_files, OpenChunk open);

    /// False if a picked file was left out when the pack was made.
    [[nodiscard]] bool lists_all_picked() const { return lists_all_picked_; }
    [[nodiscard]] std::vector<formats::PackChunk> needed_chunks() const;

    [[nodiscard]] std::vector<std::uint64_t> chunks() const override;
    void prepare(std::size_t chunk) override;
    void read(std::size_t chunk, Sink& sink, const OnProgress& progress) override;
    [[nodiscard]] FileIndex index() const override { return files_; }

private:
    struct Piece : formats::PackPiece {
        bool is_picked = false;
    };
    /// One chunk of the pack, with its pieces up to the last piece that is picked.
    struct Step {
        formats::PackChunk chunk;
        std::vector<Piece> pieces;
        std::optional<sys::File> file;
    };

    std::set<std::size_t> choose_files(const std::vector<formats::PackStream>& streams,
                                       const EntryFilter& filter);
    void deliver(const Piece& piece, std::uint64_t offset, std::string_view bytes, Sink& sink,
                 hash::Sha256& hasher) const;

    FileIndex files_;
    bool lists_all_picked_ = true;
    bool hashes_files_;
    OpenChunk open_;
    /// The steps for each item of `chunks()`. With `hashes_files_`, one item may span several
    /// chunks of the pack.
    std::vector<std::vector<Step>> steps_;
    std::uint64_t unpacked_size_ = 0;
};

}  // namespace minictk::archive
