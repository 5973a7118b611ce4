#include <ctime>

#include "base/sys/folder.hpp"
#include "support/all.hpp"
#include "support/served.hpp"

namespace minictk::test {
namespace {

/// A prefix with cudart of 13.0.2, and the real clock.
struct Upgradable : Served {
    Upgradable() {
        for (const auto* version : {"13.1.0", "13.0.2"}) {
            auto release = MockRelease::toolkit(version);
            release.build("cuda_cudart")
                .files.file("same.h", "same", 0644, archive_time - (version[3] == '1' ? 2 : 4));
            box.publish(release);
        }
        REQUIRE(put("13.0.2") == exits(0));
    }

    Result put(const std::string& version, const Strings& flags = {}) const {
        return box.run(served({"install", version, "-c", "cudart", "--no-deps"}) + flags, launch);
    }
    [[nodiscard]] std::int64_t time_of(const std::string& path) const {
        return sys::status(sys::real_path(box.prefix() / path)).mtime;
    }

    Launch launch{.env = {{"SOURCE_DATE_EPOCH", ""}}};
    std::int64_t start = std::time(nullptr);
    std::string header = "include/cuda_cudart.h";
};

}  // namespace

TEST_CASE_METHOD(Upgradable, "an upgrade makes changed files newer than a build, and then counts as right",
                 "[times]") {
    CHECK(time_of(header) == archive_time);
    put_file(box / "built", "");
    REQUIRE(put("13.1.0", {"--mode", GENERATE("replace", "add")}) == exits(0));
    CHECK((std::filesystem::last_write_time(box.prefix() / header) >
           std::filesystem::last_write_time(box / "built")));
    CHECK(time_of(header) <= std::time(nullptr));
    CHECK(time_of("same.h") == archive_time - 4);
    if (!sys::on_windows) CHECK(time_of("lib64/libcudart.so") >= start);

    // A change that keeps size and time goes unseen, which shows that nothing is being hashed.
    flip_byte(box.prefix() / header);
    CHECK_FALSE(json(put("13.1.0", {"--json"})).at("changed").boolean());
}

TEST_CASE_METHOD(Upgradable, "SOURCE_DATE_EPOCH is the time of a change, and not of a fresh install",
                 "[times]") {
    launch.env["SOURCE_DATE_EPOCH"] = "1800000000";
    REQUIRE(put("13.1.0") == exits(0));
    CHECK(time_of(header) == 1'800'000'000);
    REQUIRE(sys::remove_tree(box.prefix()));
    REQUIRE(put("13.1.0") == exits(0));
    CHECK(time_of(header) == archive_time);

    launch.env["SOURCE_DATE_EPOCH"] = "yesterday";
    CHECK(put("13.0.2") == exits(0, {"SOURCE_DATE_EPOCH"}));
    CHECK(time_of(header) >= start);
}

TEST_CASE_METHOD(Upgradable, "undoing an edit is a change, and putting a missing file back is not",
                 "[times]") {
    put_file(box.prefix() / header, "edited");
    std::filesystem::remove(box.prefix() / "same.h");
    REQUIRE((GENERATE(true, false) ? put("13.0.2") : box.run(served({"verify", "--repair"}), launch)) ==
            exits(0));
    CHECK(time_of(header) >= start);
    CHECK(time_of("same.h") == archive_time - 4);
}

}  // namespace minictk::test
