#include <random>

#include "archive/pack_reader.hpp"
#include "archive/pack_writer.hpp"
#include "support/all.hpp"
#include "support/gathered.hpp"

namespace minictk::test {
namespace {

/// Files whose sizes lie around that of a part. Those whose names start with "a" count as wanted.
struct Sample {
    Sample(std::uint64_t seed, std::uint64_t part_bytes) {
        std::mt19937_64 random(seed);
        for (auto left = random() % 12; left > 0; --left) {
            const auto size = random() % 2 == 0 ? random() % 4 * part_bytes : random() % (3 * part_bytes);
            contents[std::string(1, "ab"[random() % 2]) + std::to_string(random() % 1000)] =
                noise(size, random() % 5);
        }
        for (const auto& [name, content] : contents)
            files.push_back(
                {.path = RelativePath(name), .size = content.size(), .sha256 = hash::sha256(content)});
    }

    void pack_densely(const Path& folder, std::uint64_t part_bytes) const {
        const TempDir source;
        std::vector<archive::PackInput> inputs;
        for (const auto& [name, content] : contents) {
            put_file(source / name, content);
            inputs.push_back({.content = source / name, .group = name[0]});
        }
        archive::DensePack pack(folder, {}, files, inputs, part_bytes);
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

bool is_wanted(const Entry& entry) {
    return entry.path.str()[0] == 'a';
}

bool is_any(const Entry& /*entry*/) {
    return true;
}

}  // namespace

TEST_CASE("a pack gives back the wanted files wherever its parts are cut, and needs no part of the others") {
    constexpr std::uint64_t part_bytes = 100;
    const Reporter reporter;
    const bool is_dense = GENERATE(false, true);
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
        CAPTURE(seed, is_dense);
        const Sample sample(seed, part_bytes);
        const TempDir folder;
        if (is_dense) sample.pack_densely(folder.path(), part_bytes);
        if (!is_dense)
            sample.pack_quickly(folder.path(),
                                {.window_log = 10, .wanted = is_wanted, .part_bytes = part_bytes});
        const auto index = archive::read_index(folder.path(), {}).index;
        CHECK(index.files == sample.files);
        const auto open = archive::parts_in(folder.path(), reporter);

        auto wanted = sample.contents;
        std::erase_if(wanted, [](const auto& file) { return file.first[0] != 'a'; });
        std::uint64_t wanted_bytes = 0;
        for (const auto& [name, content] : wanted) wanted_bytes += content.size();
        for (const bool hashes_files : {false, true}) {
            archive::Pack whole(index, is_any, hashes_files, open);
            CHECK(Gathered(whole).contents == sample.contents);
            archive::Pack some(index, is_wanted, hashes_files, open);
            CHECK(Gathered(some).contents == wanted);
            std::uint64_t needed_bytes = 0;
            for (const auto& part : some.needed_parts()) {
                CHECK(part.unpacked_size <= part_bytes);
                needed_bytes += part.unpacked_size;
            }
            if (is_dense) CHECK(needed_bytes == wanted_bytes);
        }
    }
}

TEST_CASE("a large file has parts that are read side by side, unless it must be hashed") {
    const TempDir folder;
    Sample sample(0, 1);
    sample.contents = {{"a", noise(1000)}};
    sample.files = {{.path = RelativePath("a"), .size = 1000, .sha256 = hash::sha256(noise(1000))}};
    sample.pack_densely(folder.path(), 300);
    auto index = archive::read_index(folder.path(), {}).index;
    const Reporter reporter;
    const auto open = archive::parts_in(folder.path(), reporter);
    CHECK(archive::Pack(index, is_any, false, open).parts().size() == 4);

    std::swap(index.streams[0].parts[1], index.streams[0].parts[2]);
    archive::Pack hashed(index, is_any, true, open);
    CHECK(hashed.parts().size() == 1);
    CHECK_THROWS_WITH(Gathered(hashed), contains("'a' has the wrong hash"));
}

TEST_CASE("a pack's index is refused unless its files are in order and its parts hold exactly them") {
    const Entry first{.path = RelativePath("a"), .size = 5};
    const Entry second{.path = RelativePath("b"), .size = 5};
    const auto read = [](const FileIndex& files, std::vector<std::size_t> stored, std::uint64_t size) {
        const formats::PackStream stream{.files = std::move(stored),
                                         .parts = {{.crc32 = 0, .unpacked_size = size}}};
        return formats::read_pack_index(formats::write_pack_index({.files = files, .streams = {stream}}),
                                        "it");
    };
    CHECK(read({first, second}, {1, 0}, 10).streams.size() == 1);
    CHECK_THROWS_WITH(read({second, first}, {0, 1}, 10), contains("out of order"));
    CHECK_THROWS_WITH(read({first, first}, {0, 1}, 10), contains("out of order"));
    CHECK_THROWS_WITH(read({first, second}, {0, 2}, 10), contains("names no file"));
    CHECK_THROWS_WITH(read({first, second}, {0, 1}, 9), contains("must hold all"));
    CHECK_THROWS_WITH(read({first, second}, {0, 1}, 11), contains("too large"));
    CHECK_THROWS_WITH(read({{.path = RelativePath("a"), .mtime = -1}}, {0}, 0), contains("unusable time"));
}

}  // namespace minictk::test
