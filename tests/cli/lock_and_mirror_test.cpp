#include <array>

#include "base/sys/folder.hpp"
#include "base/text/text.hpp"
#include "fetch/archive/pack_reader.hpp"
#include "fetch/archive/pack_writer.hpp"
#include "support/all.hpp"
#include "support/served.hpp"

namespace minictk::test {
namespace {

/// A release for this machine and one other platform.
struct Locked : Served {
    Locked() { box.publish(release); }

    Result lock(const Strings& flags = {}) const { return box.run(served({"lock", "13.0.2"}) + flags); }
    Result install_locked(const Strings& flags = {}) const {
        REQUIRE(sys::remove_tree(box.prefix()));
        return box.run(served({"install", "--lock", "minictk.lock"}) + flags);
    }
    Result mirror(const Strings& what) const { return box.run(served({"mirror", "-o", text(copy)}) + what); }
    std::string cupti_hash() { return sha256_hex(release.build("cuda_cupti").bytes()); }

    /// Rewrites CUPTI's packed entry with a file more, and with hashes that agree with all its files.
    void forge_entry() {
        auto forged = small_release("13.6.6");
        auto& build = forged.build("cuda_cupti");
        build.files = release.build("cuda_cupti").files;
        build.files.file("planted");
        box.publish(forged);
        REQUIRE(install({"-c", "cupti", "-p", text(box / "scratch")}, "13.6.6") == exits(0));

        const auto packs = box.cache() / "packed-v2";
        const auto hash = sha256_hex(build.bytes());
        const auto index = archive::read_index(packs / hash, *Digest::parse(hash)).index;
        const Reporter reporter;
        archive::Pack source(index, every_entry, false, archive::chunks_in(packs / hash, reporter));
        REQUIRE(sys::remove_tree(packs / cupti_hash()));
        std::filesystem::create_directory(packs / cupti_hash());
        archive::QuickPack pack(packs / cupti_hash(), {.window_log = 20, .filter = every_entry});
        archive::QuickPack::Writer writer(pack);
        for (std::size_t i = 0; i < source.chunks().size(); ++i) source.read(i, writer, [](double) {});
        writer.close();
        pack.finish(*Digest::parse(cupti_hash()), index.files);
        server.reset();
    }

    MockRelease release = small_release("13.0.2", {native_key(), "windows-arm64"});
    Strings both_platforms{"--host-platform", std::string(native_platform().name), "--host-platform",
                           "win-arm64"};
    Path file = box.work() / "minictk.lock";
    Path copy = box / "copy";
};

}  // namespace

TEST_CASE_METHOD(Locked, "a lock file has every hash and nothing of where it was made", "[lock]") {
    REQUIRE(lock(both_platforms + Strings{"-c", "nvrtc,cupti"}) == exits(0));
    CHECK(fetched().empty());
    const auto written = file_text(file);
    const auto document = JsonView::parse(written, "the lock file", "");
    CHECK_THAT(written, contains(release.manifest_sha256()));
    for (const auto& platform : {native_platform(), Platform::named("win-arm64")}) {
        Strings names;
        for (const auto& item : document.at("platforms").at(platform.name).items()) {
            const auto& build =
                release.build(names.emplace_back(item.at("name").string()), std::string(platform.key));
            CHECK(item.at("relative_path").string() == build.path());
            CHECK(item.at("size").count() == build.bytes().size());
            CHECK(item.at("sha256").string() == sha256_hex(build.bytes()));
        }
        CHECK(names == Strings{"cuda_cupti", "cuda_nvrtc"});
    }
    CHECK(box.run({"lock", "13.0.2", "--base-url", text(box.source()), "-o", "-", "-c", "cupti,nvrtc",
                   "--host-platform", "win-arm64", "--host-platform", std::string(native_platform().name)})
              .out == written);

    CHECK(lock({"-c", "nonesuch"}) == exits(2));
    CHECK(file_text(file) == written);
    CHECK(names_in(box.work()) == Strings{"minictk.lock"});
}

TEST_CASE_METHOD(Locked, "install --lock installs exactly that and reads no manifest", "[lock]") {
    REQUIRE(lock(both_platforms + Strings{"-c", "cublas,cupti", "--no-cache"}) == exits(0));
    server.reset();
    for (const auto& platform : {Strings{}, Strings{"--host-platform", "win-arm64"}}) {
        REQUIRE(install_locked(platform) == exits(0));
        CHECK(snapshot(box.prefix()) == fresh(platform + Strings{"-c", "cublas,cupti"}));
    }
    CHECK(server.count("redistrib_") == 0);
    CHECK(install_locked({"--host-platform", "linux-ppc64le"}) == exits(2, {"linux-ppc64le", "win-arm64"}));
    CHECK(install_locked({"-c", "nvrtc"}) == exits(2, {"leave out --components"}));
    CHECK(install_locked({"13.1.0"}) == exits(2, {"13.0.2"}));
    CHECK(box.run({"install", "--lock", "minictk.lock", "--mirror", server.url(), "--manifest-sha256",
                   release.manifest_sha256()}) == exits(0));

    release.build("cuda_cupti").files.file("republished");
    box.publish(release);
    CHECK(install_locked({"--no-cache"}) == exits(3, {"cuda_cupti"}));
}

TEST_CASE_METHOD(Locked, "content hashes catch a packed entry that agrees with itself", "[lock][cache]") {
    forge_entry();
    REQUIRE(lock() == exits(0));
    REQUIRE(install_locked() == exits(0));
    // This shows that the forgery is a sound entry, which nothing but a content hash can tell from the real
    // one.
    REQUIRE(present(box.prefix() / "planted"));

    REQUIRE(lock({"--contents"}) == exits(0));
    CHECK(file_text(file) == lock({"--contents", "--no-cache", "-o", "-"}).out);
    forge_entry();
    SECTION("in a new prefix") {
        CHECK(install_locked() == exits(0, {"content hash"}));
    }
    SECTION("in the prefix that it has spoiled") {
        CHECK(box.run(served({"install", "--lock", "minictk.lock"})) == exits(0, {"content hash"}));
    }
    CHECK(fetched() == Strings{"cuda_cupti"});
    CHECK_FALSE(present(box.prefix() / "planted"));
    CHECK(install_locked({"--offline"}) == exits(0));
    CHECK_FALSE(present(box.prefix() / "planted"));
}

TEST_CASE_METHOD(Locked, "a content hash that the real archive lacks is exit 3", "[lock]") {
    const auto document = json(lock({"--contents", "-o", "-"}));
    REQUIRE(lock({"--contents"}) == exits(0));
    const auto hash =
        document.at("platforms").at(native_platform().name).items().at(0).at("contents_sha256").string();
    edit_file(file, hash, sha256_hex("something else"));
    CHECK(install_locked() == exits(3, {hash, sha256_hex("something else")}));
    CHECK_FALSE(present(box.prefix()));
}

TEST_CASE_METHOD(Locked, "a lock file is read as editors save it", "[lock]") {
    REQUIRE(lock() == exits(0));
    SECTION("CRLF") {
        edit_file(file, "\n", "\r\n");
    }
    SECTION("a byte order mark") {
        put_file(file, "\xEF\xBB\xBF" + file_text(file));
    }
    SECTION("on one line") {
        edit_file(file, "\n", "");
    }
    SECTION("keys in another order") {
        edit_file(file, "\"format\": 3,", "");
        edit_file(file, "\n}", ", \"format\": 3}");
    }
    REQUIRE(install_locked() == exits(0));
    CHECK(snapshot(box.prefix()) == fresh({}));
}

TEST_CASE_METHOD(Locked, "a spoiled lock file is refused with the cause", "[lock]") {
    using Edit = std::array<std::string, 3>;
    REQUIRE(lock() == exits(0));
    const auto good = file_text(file);
    server.reset();
    for (const auto& [from, to, cause] : {
             Edit{"  \"format\": 3,\n", "<<<<<<< HEAD\n  \"format\": 3,\n=======\n>>>>>>> theirs\n",
                  "conflict"},
             Edit{"\"format\": 3", "\"format\": 99, \"novelty\": true", "reads only up to version"},
             Edit{"\"format\": 3", "\"format\": 3, \"format\": 3", "format"},
             Edit{"\"size\"", "\"content_sha256\": \"\", \"size\"", "content_sha256"},
             Edit{cupti_hash(), cupti_hash().substr(1), "sha256"},
             Edit{"\"name\": \"cuda_nvrtc\"", "\"name\": \"cuda_cupti\"", "cuda_cupti"},
             Edit{good, good.substr(0, 100), "not valid JSON"},
         }) {
        put_file(file, good);
        edit_file(file, from, to);
        CHECK(install_locked() == exits(1, {"minictk.lock", cause}));
    }
    put_file(file, replace_all(good, "\"cuda_cupti/", "\"../cuda_cupti/"));
    CHECK(install_locked() == exits(3, {"minictk.lock", "../cuda_cupti"}));
    CHECK(server.count() == 0);
}

TEST_CASE_METHOD(Locked, "mirror copies byte for byte and then only what is new", "[mirror]") {
    REQUIRE(mirror({"13.0.2", "-c", "cupti"}) == exits(0));
    CHECK(fetched() == Strings{"cuda_cupti"});
    CHECK(snapshot(copy).files() == Strings{release.build("cuda_cupti").path(), release.manifest_name()});

    const auto everything = Strings{"13.0.2", "-c", "all", "--no-cache"} + both_platforms;
    REQUIRE(mirror(everything) == exits(0));
    CHECK(fetched() == Strings{"cuda_cupti", "cuda_nvrtc", "cuda_nvrtc", "libcublas", "libcublas"});
    const auto whole = snapshot(copy);
    REQUIRE(mirror(everything) == exits(0));
    CHECK(fetched().empty());
    CHECK(snapshot(copy) == whole);

    flip_byte(copy / release.build("libcublas").path());
    flip_byte(copy / release.manifest_name());
    REQUIRE(mirror(everything) == exits(0));
    CHECK(fetched() == Strings{"libcublas"});
    CHECK(names_in(copy) == names_in(box.source()));
    for (const auto& path : snapshot(box.source()).files())
        CHECK(file_text(copy / path) == file_text(box.source() / path));
}

TEST_CASE_METHOD(Locked, "a mirror of a lock file serves that lock file and the pinned release", "[mirror]") {
    MockRelease cudnn("9.14.0", "cudnn");
    cudnn.add("cudnn", native_key(), "cuda13");
    box.publish(cudnn);
    const Strings request{"-c", "cupti", "--with", "cudnn=9.14.0", "--no-deps"};
    REQUIRE(lock(request) == exits(0));
    REQUIRE(mirror({"--lock", "minictk.lock"}) == exits(0));
    CHECK(fetched() == Strings{"cuda_cupti", "cudnn"});

    const Server front(copy);
    put_file(box / "pins.tsv", release.pins() + split(cudnn.pins(), "\n").at(1));
    for (const auto& what : {Strings{"--lock", "minictk.lock"}, Strings{"13.0.2"} + request}) {
        REQUIRE(sys::remove_tree(box.prefix()));
        REQUIRE(box.run(Strings{"install", "--no-cache", "--mirror", front.url(), "--pins",
                                text(box / "pins.tsv")} +
                        what) == exits(0));
        CHECK(snapshot(box.prefix()) == fresh(request));
    }
}

TEST_CASE_METHOD(Locked, "mirror publishes nothing that fails its check", "[mirror]") {
    REQUIRE(lock({"--no-cache"}) == exits(0));
    const auto spoiled = GENERATE(true, false) ? release.manifest_name() : release.build("cuda_nvrtc").path();
    flip_byte(box.source() / spoiled);
    CHECK(mirror({"--lock", "minictk.lock"}) == exits(3));
    CHECK_FALSE(present(copy / spoiled));
    CHECK_FALSE(present(copy / release.manifest_name()));
}

}  // namespace minictk::test
