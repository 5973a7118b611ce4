#include <random>

#include "fetch/archive/pack_reader.hpp"
#include "fetch/archive/pack_writer.hpp"
#include "support/all.hpp"
#include "support/gathered.hpp"

namespace minictk::test {
namespace {

/// Files whose sizes lie around that of a chunk. Those whose names start with "a" count as wanted.
struct Sample {
    Sample(std::uint64_t seed, std::uint64_t chunk_bytes) {
        std::mt19937_64 random(seed);
        for (auto left = random() % 12; left > 0; --left) {
            const auto size = random() % 2 == 0 ? random() % 4 * chunk_bytes : random() % (3 * chunk_bytes);
            contents[std::string(1, "ab"[random() % 2]) + std::to_string(random() % 1000)] =
                noise(size, random() % 5);
        }
        for (const auto& [name, content] : contents)
            files.push_back(
                {.path = RelativePath(name), .size = content.size(), .sha256 = hash::sha256(content)});
    }

    void pack_densely(const Path& folder, std::uint64_t chunk_bytes) const {
        const TempDir source;
        std::vector<archive::PackInput> inputs;
        for (const auto& [name, content] : contents) {
            put_file(source / name, content);
            inputs.push_back({.content = source / name, .group = name[0]});
        }
        archive::DensePack pack(folder, {}, files, inputs, chunk_bytes);
        const Reporter reporter;
        for (const auto& task : pack.tasks(reporter)) task.run();
        pack.finish();
    }

    /// Each file comes twice, as it may in a tar.
    void pack_quickly(const Path& folder, archive::QuickPack::Options options) const {
        archive::QuickPack pack(folder, std::move(options));
        archive::QuickPack::Writer writer(pack);
        for (std::size_t i = 0; i < 2 * files.size(); ++i) {
            const auto& file = files[i % files.size()];
            const std::string_view content = contents.at(file.path.str());
            writer.begin(file);
            for (std::size_t at = 0; at < content.size(); at += 70) writer.write(content.substr(at, 70));
            writer.end(file);
        }
        writer.close();
        pack.finish({}, files);
    }

    std::map<std::string, std::string> contents;
    FileIndex files;
};

bool is_picked(const Entry& entry) {
    return entry.path.str()[0] == 'a';
}

bool is_any(const Entry& /*entry*/) {
    return true;
}

}  // namespace

TEST_CASE(
    "a pack gives back the wanted files wherever its chunks are cut, and needs no chunk of the others") {
    constexpr std::uint64_t chunk_bytes = 100;
    const Reporter reporter;
    const bool is_dense = GENERATE(false, true);
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
        CAPTURE(seed, is_dense);
        const Sample sample(seed, chunk_bytes);
        const TempDir folder;
        if (is_dense) sample.pack_densely(folder.path(), chunk_bytes);
        if (!is_dense)
            sample.pack_quickly(folder.path(),
                                {.window_log = 10, .filter = is_picked, .chunk_bytes = chunk_bytes});
        const auto index = archive::read_index(folder.path(), {}).index;
        CHECK(index.files == sample.files);
        const auto open = archive::chunks_in(folder.path(), reporter);

        auto filter = sample.contents;
        std::erase_if(filter, [](const auto& file) { return file.first[0] != 'a'; });
        std::uint64_t wanted_bytes = 0;
        for (const auto& [name, content] : filter) wanted_bytes += content.size();
        for (const bool hashes_files : {false, true}) {
            archive::Pack whole(index, is_any, hashes_files, open);
            CHECK(Gathered(whole).contents == sample.contents);
            archive::Pack some(index, is_picked, hashes_files, open);
            CHECK(Gathered(some).contents == filter);
            std::uint64_t needed_bytes = 0;
            for (const auto& chunk : some.needed_chunks()) {
                CHECK(chunk.unpacked_size <= chunk_bytes);
                needed_bytes += chunk.unpacked_size;
            }
            if (is_dense) CHECK(needed_bytes == wanted_bytes);
        }
    }
}

TEST_CASE("a large file has chunks that are read side by side, unless it must be hashed") {
    const TempDir folder;
    Sample sample(0, 1);
    sample.contents = {{"a", noise(1000)}};
    sample.files = {{.path = RelativePath("a"), .size = 1000, .sha256 = hash::sha256(noise(1000))}};
    sample.pack_densely(folder.path(), 300);
    auto index = archive::read_index(folder.path(), {}).index;
    const Reporter reporter;
    const auto open = archive::chunks_in(folder.path(), reporter);
    CHECK(archive::Pack(index, is_any, false, open).chunks().size() == 4);

    std::swap(index.streams[0].chunks[1], index.streams[0].chunks[2]);
    archive::Pack hashed(index, is_any, true, open);
    CHECK(hashed.chunks().size() == 1);
    CHECK_THROWS_WITH(Gathered(hashed), contains("'a' has the wrong hash"));
}

TEST_CASE("a pack's index is refused unless its files are in order and its chunks hold exactly them") {
    const Entry first{.path = RelativePath("a"), .size = 5};
    const Entry second{.path = RelativePath("b"), .size = 5};
    const auto read = [](const FileIndex& files, std::vector<std::size_t> stored, std::uint64_t size) {
        const formats::PackStream stream{.files = std::move(stored),
                                         .chunks = {{.crc32 = 0, .unpacked_size = size}}};
        return formats::read_pack_index(formats::write_pack_index({.files = files, .streams = {stream}}),
                                        "it");
    };
    CHECK(read({first, second}, {1, 0}, 10).streams.size() == 1);
    CHECK_THROWS_WITH(read({second, first}, {0, 1}, 10), contains("out of order"));
    CHECK_THROWS_WITH(read({first, first}, {0, 1}, 10), contains("out of order"));
    CHECK_THROWS_WITH(read({first, second}, {0, 2}, 10), contains("does not refer to a file"));
    CHECK_THROWS_WITH(read({first, second}, {0, 1}, 9), contains("must hold all"));
    CHECK_THROWS_WITH(read({first, second}, {0, 1}, 11), contains("too large"));
    CHECK_THROWS_WITH(read({{.path = RelativePath("a"), .mtime = -1}}, {0}, 0), contains("unusable time"));
}

}  // namespace minictk::test

TEST_CASE("a pack's index with more values than any archive needs is refused before it fills the memory") {
    const auto text = "{\"files\":[" + replace_all(std::string(1000, '0'), "0", "0,");
    std::string many = text;
    while (many.size() < 2 * limits::pack_index_values + 100) many += text.substr(10);
    CHECK_THROWS_WITH(formats::read_pack_index(many + "0]}", "it"), contains("limit of 2000000 values"));
}
