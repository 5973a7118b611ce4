#include "base/sys/folder.hpp"
#include "base/text/text.hpp"
#include "fetch/archive/pack_reader.hpp"
#include "fetch/archive/pack_writer.hpp"
#include "model/formats/documents.hpp"
#include "support/all.hpp"
#include "support/served.hpp"

namespace minictk::test {
namespace {

/// A lock file of cuBLAS and CUPTI, and a packed mirror of it behind `server`.
struct PackedMirror {
    explicit PackedMirror(bool is_large = true) {
        release.build("libcublas", "linux-x86_64")
            .files.file("lib/libcublas.so.13", noise(60'000, 1), 0755)
            .file("lib/libcublas_static.a", noise(90'000, 2))
            .hard_link("lib/libtwin.a", "lib/libcublas_static.a")
            .file("lib/libother_static.a", noise(90'000, 3))
            .file("pkg-config/cublas-13.0.pc", "cudaroot=/usr/local/cuda-13.0\n")
            .file("share/empty", "")
            .folder("share/nothing");
        // Only archives of 2 MiB or more give way to their packs.
        const std::string zeros(2 << 20, '\0');
        for (const auto* name : {"libcublas", "cuda_cupti", "cuda_nvrtc"}) {
            auto& tar = release.build(name, "linux-x86_64");
            if (is_large) tar.raw = tar.bytes() + zeros;
            auto& zip = release.build(name, "windows-x86_64");
            zip.files.file(fmt::format("share/{}.bin", name), zeros);
            zip.format = Format::stored_zip;
        }
        box.publish(release);
        pin = release.manifest_sha256();
        REQUIRE(lock() == exits(0));
        REQUIRE(packs_made() == 2);
    }

    Result from_source(const Strings& command) const {
        return box.run(command + Strings{"--base-url", text(box.source())});
    }
    Result lock(const Strings& flags = {}) const {
        return from_source(Strings{"lock", "13.0.2", "-c", "cublas,cupti", "--no-deps"} + host + flags);
    }
    Result mirror(const Strings& flags = {}) const {
        return from_source(Strings{"mirror", "--lock", "minictk.lock", "-o", text(copy), "--pack"} + flags);
    }
    /// Mirrors, which must say each of the phrases.
    std::uint64_t packs_made(const Strings& phrases = {}) const {
        const auto result = mirror({"--json"});
        REQUIRE(result == exits(0, phrases));
        return json(result).at("packed").count();
    }
    [[nodiscard]] Strings install_command() const {
        return Strings{"install",           "--lock", "minictk.lock", "--mirror", server.url(),
                       "--manifest-sha256", pin} +
               host;
    }
    Result install(const Strings& flags = {}) {
        REQUIRE(sys::remove_tree(box.prefix()));
        server.reset();
        return box.run(install_command() + flags);
    }
    /// What the archives give, with no pack and no lock file.
    [[nodiscard]] Snapshot fresh(const Strings& flags = {}) const {
        const TempDir folder;
        REQUIRE(
            box.install(Strings{"-c", "cublas,cupti", "--no-deps", "--no-cache", "-p", text(folder / "p")} +
                        host + flags) == exits(0));
        return snapshot(folder / "p");
    }

    Digest cublas() { return hash::sha256(release.build("libcublas", "linux-x86_64").bytes()); }
    Path pack_in(const Path& folder) { return folder / "packed-v2" / cublas().hex(); }
    /// The name of the chunk that holds a file of cuBLAS.
    std::string part_with(const std::string& path) {
        const archive::Pack pack(archive::read_index(pack_in(copy), cublas()).index,
                                 [&](const Entry& entry) { return entry.path.str() == path; }, false, {});
        return pack.needed_chunks().at(0).name;
    }

    /// Gives cuBLAS a pack of the same files but for `changed`, in chunks so small that files are split.
    void repack(const std::string& changed = {}) {
        const TempDir tree;
        REQUIRE(box.install(Strings{"-c", "cublas", "--no-deps", "-p", text(tree / "p")} + host +
                            Strings{"--no-cache"}) == exits(0));
        const auto index = archive::read_index(pack_in(copy), cublas()).index;
        std::vector<archive::PackInput> inputs;
        put_file(tree / "pc", "cudaroot=/usr/local/cuda-13.0\n");
        for (const auto& entry : index.files) {
            const auto path = tree / ("p/" + replace_all(entry.path.str(), "lib/", "lib64/"));
            inputs.push_back({.content = entry.path.first() == "pkg-config" ? tree / "pc" : path});
            if (entry.path.str() == changed) flip_byte(path);
        }
        REQUIRE(sys::remove_tree(pack_in(copy)));
        sys::make_folders(pack_in(copy));
        archive::DensePack pack(pack_in(copy), cublas(), index.files, inputs, 25'000);
        const Reporter reporter;
        for (const auto& task : pack.tasks(reporter)) task.run();
        pack.finish();
    }

    Sandbox box;
    MockRelease release = small_release("13.0.2", {"linux-x86_64", "windows-x86_64"});
    std::string pin;
    Strings host{"--host-platform", "linux-64"};
    Path file = box.work() / "minictk.lock";
    Path copy = box / "copy";
    Server server{copy};
};

}  // namespace

TEST_CASE_METHOD(PackedMirror,
                 "an install takes a mirror's packs, gives the same tree and caches them as they are") {
    const bool has_cache = GENERATE(true, false);
    const auto result = install(has_cache ? Strings() : Strings{"--no-cache"});
    REQUIRE(result == exits(0, {"packed"}));
    CHECK_THAT(result.err, !contains("warning"));
    CHECK(server.count("-archive.") == 0);
    CHECK(snapshot(box.prefix()) == fresh());
    CHECK(names_in(box.work()) == Strings{"cuda_toolkit", "minictk.lock"});
    if (!has_cache) return;

    CHECK(names_in(pack_in(box.cache())) == names_in(pack_in(copy)));
    for (const auto& name : names_in(pack_in(copy)))
        CHECK(file_text(pack_in(box.cache()) / name) == file_text(pack_in(copy) / name));
    CHECK(names_in(box.cache() / "partial-v1").empty());
    REQUIRE(install() == exits(0));
    CHECK(server.count() == 0);
    flip_byte(box.prefix() / "lib64/libcublas.so.13");
    REQUIRE(box.run({"verify", "--repair", "--offline"}) == exits(0));
    CHECK(snapshot(box.prefix()) == fresh());
}

TEST_CASE("a small archive takes one request, and its pack stands in if it is missing") {
    PackedMirror small(false);
    REQUIRE(small.install({"--no-cache"}) == exits(0));
    CHECK(small.server.count() == 2);
    CHECK(small.server.count("-archive.") == 2);
    std::filesystem::remove_all(small.copy / "libcublas");
    REQUIRE(small.install() ==
            exits(0, {"cannot use the archive of libcublas, so fetching the mirror's pack"}));
    CHECK(snapshot(small.box.prefix()) == small.fresh());
}

TEST_CASE_METHOD(PackedMirror, "--cache-form original takes no pack") {
    REQUIRE(install({"--cache-form", "original"}) == exits(0));
    CHECK(server.count("packed-v2") == 0);
    CHECK(snapshot(box.prefix()) == fresh());
}

TEST_CASE_METHOD(PackedMirror,
                 "a pack that is missing or wrong is a warning, and the archive takes its place") {
    const auto member =
        pack_in(copy) / (GENERATE(true, false) ? "index.zst" : part_with("lib/libcublas.so.13"));
    SECTION("missing") {
        std::filesystem::remove(member);
    }
    SECTION("a changed byte") {
        flip_byte(member);
    }
    SECTION("cut short") {
        put_file(member, "x");
    }
    SECTION("made again of other files") {
        repack("lib/libcublas.so.13");
    }
    REQUIRE(install() == exits(0, {"warning: cannot use the mirror's pack of libcublas"}));
    CHECK(server.count("-archive.") == 1);
    CHECK(snapshot(box.prefix()) == fresh());
    REQUIRE(install({"--offline"}) == exits(0));
    CHECK(snapshot(box.prefix()) == fresh());

    const auto before = file_text(file);
    CHECK(packs_made({"replacing the pack of libcublas"}) == 1);
    CHECK(file_text(file) == before);
    REQUIRE(install({"--no-cache"}) == exits(0));
    CHECK(server.count("-archive.") == 0);
}

TEST_CASE_METHOD(PackedMirror, "a chunk is retried, and resumed in the same run or the next") {
    const auto chunk = part_with("lib/libcublas.so.13");
    server.always("libcublas-", {.status = 503});
    server.always(chunk, {.status = 503});
    server.script(chunk, {Reply::close_after(10'000), Reply::reset_after(0), Reply::close_after(20'000)});
    REQUIRE(box.run(install_command() + Strings{"--retries", "1"}) == exits(4));
    CHECK(server.requests(chunk).at(2).offset() == 10'000);
    REQUIRE(install() == exits(0));
    CHECK(server.requests(chunk).at(0).offset() == 30'000);
    CHECK(server.count("-archive.") + server.count(cublas().hex() + "/index.zst") == 0);
    CHECK(snapshot(box.prefix()) == fresh());
}

TEST_CASE_METHOD(PackedMirror,
                 "files that are split among chunks arrive whole, even if a later chunk fails") {
    repack();
    REQUIRE(packs_made({"recorded the packs"}) == 0);
    REQUIRE(install({"--jobs", "4"}) == exits(0));
    CHECK(server.count("-archive.") == 0);
    CHECK(snapshot(box.prefix()) == fresh());

    // The cache's copy fails halfway through a file, and then all of it comes from the mirror again.
    const auto chunks = archive::read_index(pack_in(copy), cublas()).index.streams.at(0).chunks;
    for (const auto& chunk : chunks) {
        flip_byte(pack_in(box.cache()) / chunk.name);
        REQUIRE(install({"--jobs", "2"}) == exits(0, {"damaged"}));
        CHECK(box.run({"verify"}) == exits(0));
    }
}

TEST_CASE_METHOD(PackedMirror, "--files fetches only its chunks, and a wider set adds the others") {
    const Strings runtime{"--files", "runtime"};
    REQUIRE(lock(runtime) == exits(0));
    REQUIRE(install() == exits(0));
    CHECK(snapshot(box.prefix()) == fresh(runtime));
    CHECK(server.count(part_with("lib/libcublas.so.13")) == 1);
    CHECK(server.count(part_with("include/libcublas.h")) + server.count(part_with("lib/libother_static.a")) ==
          0);

    const Strings build{"--files", "build"};
    REQUIRE(lock(build) == exits(0));
    CHECK(install({"--offline"}) == exits(4, {"not in the cache"}));
    REQUIRE(install() == exits(0));
    CHECK(snapshot(box.prefix()) == fresh(build));
    CHECK(server.count(cublas().hex()) == 1);
    CHECK(server.count(part_with("include/libcublas.h")) == 1);
}

TEST_CASE_METHOD(PackedMirror, "a second run packs only what is new, and locking again keeps the hashes") {
    const auto before = file_text(file);
    const auto packs = snapshot(copy);
    CHECK_THAT(before,
               contains("\"format\": 3") && contains(sha256_hex(file_text(pack_in(copy) / "index.zst"))));
    CHECK(packs_made() == 0);
    REQUIRE(lock() == exits(0));
    CHECK(file_text(file) == before);

    // Another lock file gets the hashes of the packs that are there, once those have been compared.
    std::filesystem::remove(file);
    REQUIRE(lock() == exits(0));
    CHECK(packs_made({"recorded the packs"}) == 0);
    CHECK(file_text(file) == before);
    CHECK(snapshot(copy) == packs);

    REQUIRE(lock({"-c", "nvrtc", "--host-platform", "win-64"}) == exits(0));
    CHECK(json(mirror({"--dry-run", "--json"})).at("packed").count() == 4);
    CHECK(json(mirror(host + Strings{"--json"})).at("packed").count() == 1);
    CHECK(lines_with(file_text(file), "pack_sha256") == 3);
    CHECK(formats::read_lock_file(file_text(file), "").front().artifacts.size() == 2);
    CHECK(packs_made() == 3);
    host = {"--host-platform", "win-64"};
    REQUIRE(install() == exits(0));
    CHECK(server.count("-archive.") == 0);
    CHECK(snapshot(box.prefix()) == fresh({"-c", "nvrtc"}));
}

TEST_CASE_METHOD(PackedMirror, "a pack that only claims the archive's files never gets into a lock file") {
    const auto before = file_text(file);
    repack("lib/libother_static.a");
    std::filesystem::remove(file);
    REQUIRE(lock() == exits(0));
    CHECK(mirror() == exits(0, {"replacing the pack of libcublas", "libother_static.a"}));
    CHECK(file_text(file) == before);
}

TEST_CASE_METHOD(PackedMirror,
                 "with content hashes, a cached pack that is not the lock file's has its files hashed") {
    REQUIRE(lock({"--contents", "--no-cache"}) == exits(0));
    const TempDir sound;
    std::filesystem::copy(pack_in(copy), sound / "pack");
    repack("lib/libcublas.so.13");
    sys::make_folders(pack_in(box.cache()).parent_path());
    sys::move(pack_in(copy), pack_in(box.cache()));
    std::filesystem::copy(sound / "pack", pack_in(copy));
    REQUIRE(install() == exits(0, {"damaged", "libcublas.so.13"}));
    CHECK(server.count("-archive.") == 0);
    CHECK(snapshot(box.prefix()) == fresh());
}

TEST_CASE_METHOD(PackedMirror, "--pack records in a project's lock file, and needs one or the other") {
    std::filesystem::remove(file);
    const Strings pack{"mirror", "-o", text(copy), "--pack"};
    CHECK(from_source(pack + Strings{"13.0.2"}) == exits(2, {"--pack needs a lock file", "minictk lock"}));
    put_file(box.work() / "minictk.toml", "cuda = '13.0.2'\ncomponents = 'cupti'\nplatforms = 'linux-64'\n");
    REQUIRE(from_source({"lock"}) == exits(0));
    CHECK(from_source(pack + Strings{"--locked"}) == exits(3, {"lacks the hashes"}));
    REQUIRE(from_source(pack) == exits(0, {"recorded the packs"}));
    CHECK(from_source(pack + Strings{"--locked"}) == exits(0));
    edit_file(box.work() / "minictk.toml", "'cupti'", "'cupti, nvrtc'");
    REQUIRE(box.run(Strings{"install", "--base-url", text(box.source()), "--no-cache"} + host) ==
            exits(0, {"added cuda_nvrtc", "cannot use the mirror's pack of cuda_cupti"}));
    CHECK(lines_with(file_text(file), "pack_sha256") == 1);
}

}  // namespace minictk::test
