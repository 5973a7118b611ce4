#include "base/sys/folder.hpp"
#include "support/all.hpp"
#include "support/served.hpp"

namespace minictk::test {
namespace {

namespace fs = std::filesystem;

struct Cached : Served {
    Cached() {
        release.build("cuda_cupti").files.file("share/bulk", noise(50'000));
        box.publish(release);
    }

    /// Into an empty place, so that every archive is needed.
    Result install_anew(const Strings& flags = {}) const {
        REQUIRE(sys::remove_tree(box.prefix()));
        return install(flags);
    }
    [[nodiscard]] Strings pin() const { return {"--manifest-sha256", release.manifest_sha256()}; }
    Path entry(const std::string& form, const std::string& component = "cuda_cupti") {
        return box.cache() / (form == "packed" ? "packed-v2" : "original-v1") /
               sha256_hex(release.build(component).bytes());
    }
    /// A file of an entry: the archive itself, a pack's "index", or its one "part".
    Path member(const std::string& which, const std::string& component = "cuda_cupti") {
        if (which == "archive") return entry("original", component);
        const auto folder = entry("packed", component);
        return folder / (which == "index" ? "index.zst" : names_in(folder).at(0));
    }
    [[nodiscard]] std::uint64_t entries(const std::string& kind) const {
        return json(box.run({"cache", "info", "--json"})).at(kind).at("entries").count();
    }

    MockRelease release = small_release();
    Strings both{"cuda_cupti", "cuda_nvrtc"};
};

}  // namespace

TEST_CASE_METHOD(Cached, "a warm install of a pinned release makes no request", "[cache]") {
    const std::string form = GENERATE("packed", "original");
    const auto flags = pin() + Strings{"--cache-form", form};
    REQUIRE(install(flags) == exits(0));
    CHECK(fetched() == both);
    CHECK(entries(form) == 2);
    CHECK(entries(form == "packed" ? "original" : "packed") == 0);
    if (form == "original") CHECK(file_text(entry(form)) == release.build("cuda_cupti").bytes());

    // The prefix shares nothing with the cache, so this harms no later install.
    put_file(box.prefix() / "share/bulk", "overwritten in place");
    REQUIRE(install_anew(flags) == exits(0));
    CHECK(server.count() == 0);
    CHECK(snapshot(box.prefix()) == fresh({}));
}

TEST_CASE_METHOD(Cached, "an entry made under --exclude still holds every file", "[cache]") {
    REQUIRE(install({"--exclude", "share/*"}) == exits(0));
    server.reset();
    REQUIRE(install_anew() == exits(0));
    CHECK(fetched().empty());
    CHECK(snapshot(box.prefix()) == fresh({}));
}

TEST_CASE_METHOD(Cached, "--cache-form original never reads a packed entry", "[cache]") {
    REQUIRE(install() == exits(0));
    server.reset();
    REQUIRE(install_anew({"--cache-form", "original"}) == exits(0));
    CHECK(fetched() == both);
}

TEST_CASE("a manifest that the user has not pinned is fetched on each run", "[cache]") {
    Served served;
    const std::string version = GENERATE("13.0.2", "13.99.0");
    auto command = Strings{"install", version, "--base-url", served.server.url()};
    if (version == "13.99.0")
        command = {"install", version, "--mirror", served.server.url(), "--allow-unpinned"};
    auto release = small_release(version);
    served.box.publish(release);
    REQUIRE(served.box.run(command) == exits(0));
    served.server.reset();

    release.build("cuda_nvrtc").files.file("republished");
    served.box.publish(release);
    REQUIRE(served.box.run(command) == exits(0));
    CHECK(served.server.count("redistrib_") == 1);
    CHECK(served.fetched() == Strings{"cuda_nvrtc"});
    CHECK(present(served.box.prefix() / "republished"));

    served.server.always("redistrib_", {.status = 404});
    CHECK(served.box.run(command) == exits(4));
}

TEST_CASE_METHOD(Cached, "--offline takes a manifest as last seen from that source", "[cache]") {
    const Server other(box.source());
    REQUIRE(install() == exits(0));
    server.reset();
    CHECK(install_anew({"--offline"}) == exits(0));
    CHECK(box.installed() == both);
    CHECK(box.install({"--offline", "--base-url", other.url()}) == exits(4, {"13.0.2", "offline"}));
    CHECK(server.count() + other.count() == 0);
}

TEST_CASE_METHOD(Cached, "--offline names all that is missing at once", "[cache]") {
    REQUIRE(install({"-c", "cupti"}) == exits(0));
    const auto before = snapshot(box.work());
    server.reset();
    CHECK(install({"-c", "all", "--offline"}) == exits(4, {"cuda_nvrtc", "libcublas"}));
    CHECK(box.run(served({"install", "13.0.2"}), {.env = {{"MINICTK_OFFLINE", "1"}}}) ==
          exits(4, {"cuda_nvrtc"}));
    CHECK(install({"--offline", "--with", "cudnn=9.14.0"}, "13.1.0") == exits(4, {"13.1.0", "9.14.0"}));
    CHECK(server.count() == 0);
    CHECK(snapshot(box.work()) == before);
}

TEST_CASE_METHOD(Cached, "--offline still reads a folder", "[cache]") {
    CHECK(box.install(pin() + Strings{"--offline", "--mirror", server.url(), "--mirror",
                                      text(box.source())}) == exits(0));
    CHECK(box.installed() == both);
    CHECK(server.count() == 0);
}

TEST_CASE_METHOD(Cached, "--no-cache neither reads the cache nor leaves anything but the prefix", "[cache]") {
    const bool is_warm = GENERATE(false, true);
    if (is_warm) REQUIRE(install(pin()) == exits(0));
    server.reset();
    const auto before = snapshot(box.root()).without("work/cuda_toolkit");
    REQUIRE(install_anew(pin() + Strings{"--no-cache"}) == exits(0));
    CHECK(server.count("redistrib_") == 1);
    CHECK(fetched() == both);
    CHECK(snapshot(box.root()).without("work/cuda_toolkit") == before);
}

TEST_CASE_METHOD(Cached, "a damaged entry is dropped and fetched again", "[cache]") {
    const std::string part = GENERATE("archive", "part", "index");
    const std::string form = part == "archive" ? "original" : "packed";
    const auto flags = pin() + Strings{"--cache-form", form};
    CAPTURE(part);
    REQUIRE(install(flags) == exits(0));
    const auto sound = snapshot(box.prefix());
    server.reset();
    const auto file = member(part);
    SECTION("a changed byte") {
        flip_byte(file);
    }
    SECTION("cut short") {
        fs::resize_file(file, fs::file_size(file) / 2);
    }
    SECTION("empty") {
        put_file(file, "");
    }
    SECTION("another entry's") {
        put_file(file, file_text(member(part, "cuda_nvrtc")));
    }
    SECTION("a folder in its place") {
        fs::remove(file);
        put_file(file / "stray", "");
    }
    CHECK(install_anew(flags) == exits(0, {"damaged"}));
    CHECK(fetched() == Strings{"cuda_cupti"});
    CHECK(snapshot(box.prefix()) == sound);
    CHECK(install_anew(flags + Strings{"--offline"}) == exits(0));
}

TEST_CASE_METHOD(Cached, "a damaged entry or manifest is never used offline", "[cache]") {
    REQUIRE(install(pin()) == exits(0));
    flip_byte(GENERATE(true, false) ? member("part")
                                    : box.cache() / "manifests-v1" / release.manifest_sha256());
    CHECK(install_anew(pin() + Strings{"--offline"}) == exits(4));
    CHECK_FALSE(present(box.prefix()));
    CHECK(install_anew(pin()) == exits(0));
    CHECK(install_anew(pin() + Strings{"--offline"}) == exits(0));
}

TEST_CASE_METHOD(Cached, "a cache folder that cannot be made is a warning", "[cache]") {
    put_file(box.cache(), "a file");
    CHECK(install() == exits(0, {"without writing to the cache"}));
    CHECK(box.installed() == both);
}

TEST_CASE_METHOD(Cached, "replace refuses a cache inside the prefix", "[cache]") {
    CHECK(install({"--force", "--cache-dir", text(box.prefix() / "cache")}) ==
          exits(2, {"inside the prefix"}));
    CHECK(names_in(box.work()).empty());
}

TEST_CASE_METHOD(Cached, "a later run resumes a partial download", "[cache]") {
    constexpr std::uint64_t reached = 40'000;
    server.always("cuda_cupti", {.status = 503});
    server.script("cuda_cupti", {Reply::close_after(reached)});
    REQUIRE(install({"-c", "cupti", "--retries", "0"}) == exits(4));
    REQUIRE(entries("partial") == 1);
    server.reset();

    const bool is_damaged = GENERATE(false, true);
    const auto partial = box.cache() / "partial-v1";
    if (is_damaged) flip_byte(partial / names_in(partial).at(0));
    REQUIRE(install({"-c", "cupti"}) == exits(0));
    std::vector<std::uint64_t> offsets;
    for (const auto& request : server.requests("cuda_cupti")) offsets.push_back(request.offset());
    CHECK(offsets == (is_damaged ? std::vector<std::uint64_t>{reached, 0} : std::vector{reached}));
    CHECK(snapshot(box.prefix()) == fresh({"-c", "cupti"}));
    CHECK(entries("partial") == 0);
}

TEST_CASE("cache dir follows the flag and then the variable and then the system", "[cache]") {
    const Sandbox box;
    const auto folder = [&](const Strings& flags, const Launch& launch) {
        return sys::native(
            json(box.run(Strings{"cache", "dir", "--json"} + flags, launch)).at("path").string());
    };
    CHECK(box.run({"cache", "dir"}).out == text(box.cache()) + "\n");
    CHECK(folder({"--cache-dir", "near"}, {}) == box.work() / "near");
    Launch launch{.env = {{"MINICTK_CACHE_DIR", ""}}};
    const auto standard = sys::on_windows ? box.home() / "AppData" / "Local" : box.home() / ".cache";
    CHECK_THAT(text(folder({}, launch)), contains(text(standard / "minictk")));
    launch.env[sys::on_windows ? "LOCALAPPDATA" : "XDG_CACHE_HOME"] = text(box / "other");
    CHECK_THAT(text(folder({}, launch)), contains(text(box / "other" / "minictk")));
    for (const auto* command : {"info", "prune", "clean"}) CHECK(box.run({"cache", command}) == exits(0));
    CHECK_FALSE(present(box.cache()));
}

TEST_CASE_METHOD(Cached, "cache prune removes what has gone unused and clean all that is its own",
                 "[cache]") {
    const std::string form = GENERATE("packed", "original");
    REQUIRE(install({"--cache-form", form}) == exits(0));
    const auto info = json(box.run({"cache", "info", "--json"}));
    CHECK(info.at(form).at("size").count() > 50'000);
    CHECK(info.at("size").count() > info.at(form).at("size").count());

    for (const auto& name : both)
        fs::last_write_time(entry(form, name), fs::file_time_type::clock::now() - std::chrono::days(40));
    REQUIRE(install_anew({"-c", "nvrtc", "--cache-form", form}) == exits(0));
    CHECK(box.run({"cache", "prune", "--older-than", "50"}) == exits(0));
    CHECK(entries(form) == 2);
    CHECK(box.run({"cache", "prune"}) == exits(0));
    CHECK_FALSE(present(entry(form)));
    CHECK(present(entry(form, "cuda_nvrtc")));

    put_file(box.cache() / "notes.txt", "mine");
    CHECK(box.run({"cache", "clean"}) == exits(0));
    CHECK(names_in(box.cache()) == Strings{"notes.txt"});
    CHECK(box.run({"verify"}) == exits(0));
}

}  // namespace minictk::test
