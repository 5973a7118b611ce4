#include "base/sys/folder.hpp"
#include "support/all.hpp"
#include "support/one_archive.hpp"

namespace minictk::test {
namespace {

/// With a folder beside the working one, at which links can aim.
struct LinkedArchive : OneArchive {
    LinkedArchive() { put_file(box / "outside/victim", "untouched"); }

    [[nodiscard]] std::string outside(bool is_absolute) const {
        return is_absolute ? text(box / "outside") : "../../outside";
    }
};

}  // namespace

TEST_CASE_METHOD(LinkedArchive, "writing out of the prefix through an archive's own link is exit 3") {
    build.format = GENERATE(Format::tar_xz, Format::zip);
    const auto away = outside(GENERATE(true, false));
    SECTION("link first") {
        files.link("door", away).file("door/victim");
    }
    SECTION("link last") {
        files.file("door/victim").link("door", away);
    }
    SECTION("a folder") {
        files.link("door", away).folder("door/new");
    }
    SECTION("a file over the link") {
        files.link("door", away + "/victim").file("door");
    }
    SECTION("a chain") {
        files.link("door", "hall").link("hall", away).file("door/victim");
    }
    refuses(exits(3, {"door"}));
}

TEST_CASE_METHOD(LinkedArchive, "links that each look harmless cannot add up to a way out") {
    files.link("a/b/top", "../..").link("door", "a/b/top/../../outside").file("door/victim");
    refuses(exits(3, {"door"}));
}

TEST_CASE_METHOD(LinkedArchive, "writing out of the prefix through another component's link is exit 3") {
    auto& other = release.add(GENERATE("cuda_cccl", "libcublas")).files;
    other.link("door", outside(GENERATE(true, false)));
    files.file("door/victim");
    refuses(exits(3, {"door"}));
}

TEST_CASE_METHOD(LinkedArchive,
                 "writing out through a link that the prefix already has is exit 3, even with --force") {
    std::filesystem::create_directory(box.prefix());
    sys::make_link(outside(GENERATE(true, false)), box.prefix() / "door");
    files.file("door/victim");
    refuses(exits(3, {"door"}), {"--mode", "add"});
    refuses(exits(3, {"door"}), {"--mode", "add", "--force"});
}

TEST_CASE_METHOD(LinkedArchive, "--force replaces a link in the prefix, not what it leads to") {
    std::filesystem::create_directory(box.prefix());
    sys::make_link(outside(true) + "/victim", box.prefix() / "note");
    files.file("note", "new");
    REQUIRE(install({"--mode", GENERATE("add", "replace"), "--force"}) == exits(0));
    CHECK(file_text(box.prefix() / "note") == "new");
    CHECK(file_text(box / "outside/victim") == "untouched");
}

TEST_CASE_METHOD(LinkedArchive, "a link cannot lead a file into the receipt's folder") {
    files.link("door", ".minictk").file("door/planted");
    refuses(exits(3, {"door"}));
}

TEST_CASE_METHOD(LinkedArchive, "a link that only points outside is left out with a warning") {
    files.link("absolute", outside(true)).link("relative", outside(false)).link("lib/parent", "../..");
    files.link("a/top", "..").link("sum", "a/top/..").link("loop", "loop");
    REQUIRE(install() == exits(0, {"warning", "absolute", "relative", "parent", "sum", "loop"}));
    for (const auto* path : {"absolute", "relative", "lib64/parent", "sum", "loop"})
        CHECK_FALSE(present(box.prefix() / path));
    CHECK(sys::read_link(box.prefix() / "a/top") == "..");
}

TEST_CASE_METHOD(LinkedArchive, "a hard link cannot move a symbolic link to where it points outside") {
    files.link("a/b/up", "../..").hard_link("up", "a/b/up");
    REQUIRE(install() == exits(0, {"warning"}));
    CHECK_FALSE(present(box.prefix() / "up"));
}

TEST_CASE_METHOD(LinkedArchive, "links that stay inside the prefix install, and files may lie behind them") {
    files.folder("real").link("alias", "real").file("alias/file", "behind").link("dangling", "not/installed");
    files.file("Case", "upper").file("case", "lower");
    release.add("libcublas").files.file("alias/other", "from another");
    REQUIRE(install() == exits(0));
    CHECK(sys::read_link(box.prefix() / "alias") == "real");
    CHECK(sys::read_link(box.prefix() / "dangling") == "not/installed");
    CHECK(names_in(box.prefix() / "real") == Strings{"file", "other"});
    CHECK(file_text(box.prefix() / "Case") + file_text(box.prefix() / "case") == "upperlower");
    CHECK(box.run({"verify"}) == exits(0));
}

}  // namespace minictk::test
