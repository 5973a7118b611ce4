#include <fmt/format.h>
#include <unistd.h>

#include "base/sys/folder.hpp"
#include "minictk/minictk.hpp"
#include "support/all.hpp"
#include "support/privileges_posix.hpp"
#include "support/served.hpp"

namespace minictk::test {
namespace {

MockRelease many_components(int count) {
    MockRelease release;
    for (int i = 0; i < count; ++i) release.add(fmt::format("part{}", i)).format = Format::tar;
    return release;
}

/// A cache that holds all of a release, and no prefix.
struct WarmCache : Served {
    WarmCache() {
        // Large enough to be packed with the largest window.
        auto& build = release.build("cuda_cupti");
        build.files.file("bulk", noise(5'000'000));
        build.format = Format::tar;
        box.publish(release);
        flags = {"--manifest-sha256", release.manifest_sha256(), "--cache-form", form};
        REQUIRE(install(flags) == exits(0));
        REQUIRE(sys::remove_tree(box.prefix()));
        server.reset();
    }

    Result run(const Launch& launch, const Strings& more = {"--offline"}) const {
        return box.run(served({"install", "13.0.2"}) + flags + more, launch);
    }
    void check_still_whole() const {
        sys::remove_tree(box.prefix());
        CHECK(run({}) == exits(0));
    }

    std::string form = GENERATE("packed", "original");
    MockRelease release = small_release();
    Strings flags;
};

}  // namespace

TEST_CASE_METHOD(Served, "closed standard streams put nothing into installed files", "[limits]") {
    box.publish(many_components(20));
    const auto closed = GENERATE(std::vector{0, 2}, std::vector{2}, std::vector{0, 1, 2});
    const auto result =
        box.run(served({"install", "13.0.2", "-c", "all", "--verbose"}), {.closed_streams = closed});
    // A result that cannot be printed is a failure, as it is on a full disk.
    CHECK(result.exit_code == (closed.size() == 3 ? 1 : 0));
    CHECK(snapshot(box.prefix()) == fresh({"-c", "all"}));
}

TEST_CASE_METHOD(Served, "the library gives no file the number of a closed standard stream", "[limits]") {
    box.publish(small_release());
    const int saved = ::dup(STDIN_FILENO);
    ::close(STDIN_FILENO);
    bool was_written = false;
    const Observer observer{
        [&](const Event&) { was_written = was_written || ::write(STDIN_FILENO, "log", 3) > 0; }};
    minictk::install({.version = "13.0.2"}, {.prefix = box.prefix()}, {.base_url = server.url()}, observer);
    ::dup2(saved, STDIN_FILENO);
    ::close(saved);
    CHECK_FALSE(was_written);
    CHECK(snapshot(box.prefix()) == fresh({}));
}

TEST_CASE_METHOD(Served, "descriptors do not grow with the number of components", "[limits]") {
    box.publish(many_components(100));
    const Launch launch{.max_open_files = 40};
    for (const std::string flag : {"--no-cache", "--quiet", "--offline"}) {
        CHECK(box.run(served({"install", "13.0.2", "-c", "all", "-p", flag.substr(2), flag}), launch) ==
              exits(0));
    }
}

TEST_CASE_METHOD(WarmCache, "too few descriptors never cost a cache entry", "[cache][limits]") {
    if (sanitized()) SKIP_TEST("a sanitizer needs descriptors of its own");
    int failures = 0;
    for (unsigned limit = 5; limit < 14; ++limit) {
        const auto result = run({.max_open_files = limit});
        if (result.exit_code != 0 && result.exit_code != 127) {  // 127: too few to load the program
            CHECK(result == exits(1, {"open files", "ulimit -n"}));
            ++failures;
        }
        sys::remove_tree(box.prefix());
    }
    CHECK(failures > 0);
    check_still_whole();
}

TEST_CASE_METHOD(WarmCache, "too little memory never costs a cache entry", "[cache][limits]") {
    if (sanitized()) SKIP_TEST("a sanitizer cannot run under ulimit -v");
    const Launch tight{.max_address_space = std::uint64_t{120} << 20};
    if (form == "packed")
        CHECK(run(tight) == exits(1, {"error: cannot use the cache's copy of cuda_cupti: out of memory"}));
    CHECK(run(tight, {}) == exits(0));
    check_still_whole();
    sys::remove_tree(box.prefix());
    CHECK(run({.max_address_space = std::uint64_t{250} << 20}) == exits(0));
}

TEST_CASE_METHOD(WarmCache, "an entry that may not be read is left for those who may", "[cache]") {
    const auto launch = ordinary_user(box);
    const auto entry = box.cache() / (form == "packed" ? "packed-v2" : "original-v1") /
                       sha256_hex(release.build("cuda_cupti").bytes());
    const auto mode = std::filesystem::status(entry).permissions();
    std::filesystem::permissions(entry, std::filesystem::perms::none);
    CHECK(run(launch) == exits(1, {"error: cannot use the cache's copy of cuda_cupti", "Permission denied"}));
    CHECK(run(launch, {}) == exits(0, {"not using the cache entry", "Permission denied"}));
    CHECK(std::filesystem::status(entry).permissions() == std::filesystem::perms::none);
    std::filesystem::permissions(entry, mode);
    check_still_whole();
}

TEST_CASE_METHOD(WarmCache, "a wrong lock file never costs a cache entry", "[cache][lock]") {
    REQUIRE(box.run(served({"lock", "13.0.2", "-c", "cupti", "--contents", "--no-cache"})) == exits(0));
    const auto lock = box.work() / "minictk.lock";
    const auto record =
        JsonView::parse(file_text(lock), "", "").at("platforms").members().at(0).second.items().at(0);
    if (form == "packed") {
        edit_file(lock, record.at("contents_sha256").string(), sha256_hex("wrong"));
    } else {
        edit_file(lock, std::to_string(record.at("size").count()), "123");
    }
    for (const auto* flag : {"--offline", "--quiet"})
        CHECK(box.run(served({"install", "--lock", "minictk.lock", "--cache-form", form, flag})) ==
              exits(3, {"cuda_cupti"}));
    check_still_whole();
}

}  // namespace minictk::test
