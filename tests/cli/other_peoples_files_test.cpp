#include "base/sys/folder.hpp"
#include "support/all.hpp"
#include "support/served.hpp"

namespace minictk::test {
namespace {

struct SharedPrefix : Served {
    SharedPrefix() {
        for (const auto* version : {"13.1.0", "13.0.2"}) {
            auto release = small_release(version);
            release.build("cuda_cupti").files.file("same.h", "same");
            box.publish(release);
        }
    }

    Result add(const std::string& component, const std::string& version = "13.0.2", const Strings& flags = {},
               const Launch& launch = {}) const {
        return box.run(served({"install", version, "--mode", "add", "-c", component}) + flags, launch);
    }

    /// Kills an `add` as soon as its journal is there, or `later` steps after that.
    void kill_add(const std::string& component, const std::string& version, unsigned later = 0) const {
        put_file(prefix / "notes.txt", "so that the folder is not swapped");
        const Launch crash{.env = {{"MINICTK_TEST_CRASH_AT_STEP", std::to_string(2 + later)}}};
        REQUIRE(add(component, version, {}, crash) == exits(137));
        REQUIRE(present(journal));
    }

    Path prefix = box.prefix();
    Path journal = prefix / ".minictk/journal.json";
    Path header = prefix / "include/cuda_cupti.h";
};

}  // namespace

TEST_CASE_METHOD(SharedPrefix, "files that add found already there remain their owner's", "[prefix]") {
    put_file(prefix / "same.h", "same");
    put_file(prefix / "share/cuda_cupti/13.0.2.txt", "cuda_cupti13.0.2");
    const auto theirs = snapshot(prefix);
    const auto left = [&] { return snapshot(prefix).without(".minictk").without("version.json"); };
    REQUIRE(add("cupti") == exits(0));
    CHECK(box.run({"owner", "same.h"}).out == "cuda_cupti\n");
    CHECK_FALSE(json(add("cupti", "13.0.2", {"--json"})).at("changed").boolean());

    SECTION("through an upgrade and a removal") {
        REQUIRE(add("cupti", "13.1.0", {"--force"}) == exits(0));
        REQUIRE(box.run({"remove", "cupti"}) == exits(0));
        CHECK(left() == theirs);
    }
    SECTION("so replace needs --force") {
        CHECK(install({"-c", "cupti"}) == exits(1, {"same.h", "--force"}));
        REQUIRE(install({"-c", "cupti", "--force"}) == exits(0));
        REQUIRE(box.run({"remove", "cupti"}) == exits(0));
        CHECK(left().files().empty());
    }
    SECTION("so a repair does not overwrite them") {
        put_file(prefix / "same.h", "their next version");
        CHECK(box.run({"verify"}) == exits(3, {"same.h", "moved away"}));
        CHECK(box.run(served({"verify", "--repair"})) == exits(1, {"same.h", "move them away"}));
        CHECK(add("nvrtc") == exits(0));
        CHECK(file_text(prefix / "same.h") == "their next version");
        std::filesystem::remove(prefix / "same.h");
        CHECK(box.run(served({"verify", "--repair"})) == exits(0));
        CHECK(file_text(prefix / "same.h") == "same");
    }
}

TEST_CASE_METHOD(SharedPrefix, "an edited file that a change overwrites or removes is named", "[prefix]") {
    REQUIRE(install({"-c", "cupti,nvrtc"}) == exits(0));
    put_file(header, "patched");
    put_file(prefix / "same.h", "same");  // only its time changes
    const auto command =
        GENERATE(Strings{"install", "13.0.2", "-c", "cupti"}, Strings{"install", "13.0.2", "-c", "nvrtc"},
                 Strings{"install", "13.1.0", "-c", "cupti", "--mode", "add"}, Strings{"remove", "cupti"});
    const auto result = box.run(command, {.env = {{"MINICTK_BASE_URL", server.url()}}});
    CHECK(result == exits(0, {"changed since they were installed: include/cuda_cupti.h\n"}));
}

TEST_CASE_METHOD(SharedPrefix, "finishing a journal spares a file that was written after the kill",
                 "[kills]") {
    REQUIRE(install({"-c", "nvrtc"}) == exits(0));
    SECTION("at a new path") {
        kill_add("cupti", "13.1.0");
    }
    SECTION("over an old file, parked or not") {
        REQUIRE(add("cupti") == exits(0));
        kill_add("cupti", "13.1.0", GENERATE(0U, 2U));
    }
    put_file(header, "mine");
    CHECK(add("cupti", "13.1.0") == exits(1, {"leaving include/cuda_cupti.h", "--force"}));
    CHECK_FALSE(present(journal));
    CHECK(box.run({"remove", "cupti"}) == exits(0));
    CHECK(file_text(header) == "mine");
    CHECK(box.run({"verify"}) == exits(0));
}

TEST_CASE_METHOD(SharedPrefix, "an unreadable journal stops all but --force", "[kills]") {
    REQUIRE(install({"-c", "nvrtc"}) == exits(0));
    kill_add("cupti", "13.0.2", 6);
    put_file(journal, "");
    CHECK(box.run({"verify"}) == exits(1, {"journal.json", "--force"}));
    CHECK(install({"-c", "cupti", "--force"}) == exits(0, {"discarding an unfinished"}));
    CHECK(snapshot(prefix) == fresh({"-c", "cupti"}));
}

TEST_CASE_METHOD(SharedPrefix, "--force refuses a prefix that holds what the run reads", "[prefix]") {
    REQUIRE(box.run(served({"lock", "13.0.2", "-o", "cuda_toolkit/my.lock"})) == exits(0));
    put_file(prefix / "pins.tsv", small_release("13.9.9").pins());
    std::filesystem::copy(box.source(), prefix / "source", std::filesystem::copy_options::recursive);
    const auto before = snapshot(prefix);
    for (const auto& flags :
         std::vector<Strings>{{"--lock", "cuda_toolkit/my.lock"},
                              {"--pins", "../work/cuda_toolkit/pins.tsv"},
                              {"--base-url", "cuda_toolkit/source"},
                              {"--mirror", server.url(), "--mirror", text(prefix / "source")}}) {
        CHECK(box.install(flags + Strings{"--force"}) == exits(2, {"inside the prefix"}));
        CHECK(snapshot(prefix) == before);
    }
}

}  // namespace minictk::test
