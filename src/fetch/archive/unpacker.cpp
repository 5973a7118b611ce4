#include "fetch/archive/unpacker.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/limits.hpp"
#include "fetch/archive/reader.hpp"
#include "fetch/archive/stream.hpp"

namespace minictk::archive {
namespace {

class Tar final : public Unpacker {
public:
    Tar(VerifiedArchive archive, bool is_xz) : archive_(std::move(archive)), is_xz_(is_xz) {}

    [[nodiscard]] std::vector<std::uint64_t> chunks() const override { return {archive_.file().size()}; }
    [[nodiscard]] FileIndex index() const override { return index_; }

    void read(std::size_t /*chunk*/, Sink& sink, const OnProgress& progress) override {
        const auto input = decode_plain(archive_.file(), progress);
        ReadAhead stream(is_xz_ ? decode_xz(input) : input);
        std::uint64_t length = 0;
        const auto next = [&] {
            progress(0);
            const auto bytes = stream.next();
            length += bytes.size();
            return bytes;
        };
        IndexBuilder builder;
        Reader reader(next);
        while (const auto header = reader.next_header()) {
            if (const auto file = builder.admit(*header)) builder.add(reader.read_content(*file, sink));
        }
        // xz verifies its checksum only at the end of the stream, so the stream is read to its end.
        for (auto rest = next(); !rest.empty(); rest = next()) builder.count_bytes(rest.size());
        if (length <= reader.header_position()) throw bad_content("it is truncated: the end mark is missing");
        index_ = builder.finish();
    }

private:
    VerifiedArchive archive_;
    bool is_xz_;
    FileIndex index_;
};

/// Each file of a zip is compressed separately, so the files can be divided among several readers.
class Zip final : public Unpacker {
public:
    Zip(VerifiedArchive archive, unsigned most_chunks) : archive_(std::move(archive)) {
        Reader reader(archive_.file());
        for (std::size_t ordinal = 0; const auto header = reader.next_header(); ++ordinal) {
            if (auto file = others_.admit(*header))
                members_.push_back({.file = std::move(*file), .ordinal = ordinal});
        }
        share_out(std::clamp<std::uint64_t>(archive_.file().size() / (4 * limits::mib), 1, most_chunks));
    }

    [[nodiscard]] std::vector<std::uint64_t> chunks() const override {
        std::vector<std::uint64_t> sizes(chunks_, archive_.file().size() / chunks_);
        sizes.front() += archive_.file().size() % chunks_;
        return sizes;
    }

    void read(std::size_t chunk, Sink& sink, const OnProgress& progress) override {
        Reader reader(archive_.file());
        std::size_t ordinal = 0;
        for (auto& member : members_) {
            if (member.chunk != chunk) continue;
            for (; ordinal <= member.ordinal; ++ordinal) {
                if (!reader.next_header()) throw bad_content("it changed while it was being read");
            }
            member.file = reader.read_content(member.file, sink);
            progress(static_cast<double>(cost(member)) / static_cast<double>(total_cost_));
        }
    }

    [[nodiscard]] FileIndex index() const override {
        auto builder = others_;
        for (const auto& member : members_) builder.add(member.file);
        return builder.finish();
    }

private:
    struct Member {
        Entry file;
        std::size_t ordinal = 0;
        std::size_t chunk = 0;
    };

    /// Making a file costs about as much as inflating 8 KiB.
    static std::uint64_t cost(const Member& member) { return member.file.size + (8 << 10); }

    /// Balances the chunks: starting with the largest file, each file goes to the chunk with the
    /// least work so far.
    void share_out(std::size_t chunks) {
        chunks_ = chunks;
        std::vector<Member*> by_size;
        for (auto& member : members_) by_size.push_back(&member);
        std::ranges::stable_sort(by_size, [](auto* a, auto* b) { return a->file.size > b->file.size; });
        std::vector<std::uint64_t> loads(chunks);
        for (auto* member : by_size) {
            const auto lightest = std::ranges::min_element(loads);
            member->chunk = static_cast<std::size_t>(lightest - loads.begin());
            *lightest += cost(*member);
            total_cost_ += cost(*member);
        }
    }

    VerifiedArchive archive_;
    IndexBuilder others_;  ///< holds the links and folders
    std::vector<Member> members_;
    std::size_t chunks_ = 1;
    std::uint64_t total_cost_ = 0;
};

}  // namespace

std::unique_ptr<Unpacker> open(VerifiedArchive archive, unsigned most_chunks) {
    std::string magic(6, '\0');
    magic.resize(archive.file().read_at(0, magic));
    if (magic.starts_with("PK\3\4") || magic.starts_with("PK\5\6"))
        return std::make_unique<Zip>(std::move(archive), most_chunks);
    const bool is_xz = magic.starts_with("\3757zXZ");  // the byte 0xFD, then "7zXZ"
    return std::make_unique<Tar>(std::move(archive), is_xz);
}

}  // namespace minictk::archive
