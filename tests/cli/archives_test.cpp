#include "base/text/text.hpp"
#include "support/all.hpp"
#include "support/one_archive.hpp"

namespace minictk::test {
namespace {

using Type = Archive::Entry::Type;

struct WindowsArchive : OneArchive {
    WindowsArchive() : OneArchive("win-64") { build.format = Format::zip; }
};

}  // namespace

TEST_CASE_METHOD(OneArchive, "an entry whose path leaves the prefix is exit 3") {
    build.format = GENERATE(Format::tar_xz, Format::zip);
    SECTION("through ..") {
        files.file(GENERATE("../escape", "../../../escape", "include/../../../escape"));
    }
    SECTION("through .. in place of the top folder") {
        files = Archive("..").file("escape");
    }
    SECTION("as a folder") {
        files.folder("../../escape");
    }
    SECTION("with backslashes") {
        files.file("..\\..\\escape");
    }
    SECTION("as an absolute path") {
        files.add({text(box / "escape")});
    }
    SECTION("as the only entry, with an absolute path") {
        files = Archive("").file(text(box / "escape"));
    }
    refuses(exits(3, {"cuda_cudart", "escape"}));
}

TEST_CASE_METHOD(OneArchive, "an archive that was refused is refused again, not taken from the cache") {
    files.file("../escape");
    const Strings flags{"--cache-form", GENERATE("packed", "original")};
    refuses(exits(3, {"escape"}), flags);
    refuses(exits(3, {"escape"}), flags + Strings{"--exclude", "*escape"});
}

TEST_CASE_METHOD(OneArchive, "a device or FIFO is exit 3") {
    SECTION("device") {
        files.device("special");
    }
    SECTION("FIFO") {
        files.fifo("special");
    }
    refuses(exits(3, {"cuda_cudart", "special"}));
}

TEST_CASE_METHOD(OneArchive, "an archive cannot write into the receipt's folder") {
    files.file(GENERATE(".minictk/receipt.json", ".minictk", ".MINICTK/planted"));
    refuses(exits(3, {"cuda_cudart"}));
}

TEST_CASE_METHOD(OneArchive, "a hard link to an earlier file gives that file's content") {
    files.file("bin/tool", "the tool", 0755).hard_link("bin/twin", "bin/tool");
    REQUIRE(install() == exits(0));
    const auto tree = snapshot(box.prefix());
    CHECK(tree.entries.at("bin/twin") == tree.entries.at("bin/tool"));

    for (const auto& flags : {Strings{"-p", "cached"}, Strings{"-p", "direct", "--no-cache"}}) {
        REQUIRE(install(flags + Strings{"--exclude", "bin/tool"}) == exits(0));
        CHECK(names_in(box.work() / flags[1] / "bin") == Strings{"twin"});
        CHECK(file_text(box.work() / flags[1] / "bin/twin") == "the tool");
    }
}

TEST_CASE_METHOD(OneArchive, "any other hard link is exit 3") {
    put_file(box / "secret", "secret");
    SECTION("to an absolute path") {
        files.add({files.top() + "/twin", Type::hard_link, text(box / "secret")});
    }
    SECTION("through ..") {
        files.hard_link("twin", "../../secret");
    }
    SECTION("to a later file") {
        files.hard_link("twin", "later").file("later");
    }
    SECTION("to a folder") {
        files.folder("folder").hard_link("twin", "folder");
    }
    SECTION("to itself") {
        files.hard_link("twin", "twin");
    }
    refuses(exits(3, {"cuda_cudart"}));
}

TEST_CASE_METHOD(OneArchive, "two entries that disagree about one path are exit 3") {
    build.format = GENERATE(Format::tar_xz, Format::zip);
    SECTION("two files") {
        files.file("twice", "one").file("./twice", "two");
    }
    SECTION("a file and a folder") {
        files.file("twice").file("twice/inner");
    }
    SECTION("a folder and a file") {
        files.file("twice/inner").file("twice");
    }
    SECTION("a link and a file") {
        files.link("twice", "LICENSE").file("twice");
    }
    refuses(exits(3, {"cuda_cudart", "twice"}));
}

TEST_CASE_METHOD(OneArchive, "a broken archive is exit 3 even though its hash matches") {
    files.file("data", "marker" + noise(50'000));
    const auto tar = files.bytes(Format::tar);
    const auto data_at = tar.find("marker");
    const auto packed = xz(tar);
    auto zip = files.bytes(Format::stored_zip);
    SECTION("xz cut in the middle") {
        build.raw = packed.substr(0, packed.size() / 2);
    }
    SECTION("xz cut after the last entry") {
        build.raw = packed.substr(0, packed.size() - 4);
    }
    SECTION("xz with a wrong byte") {
        build.raw = packed;
        build.raw->at(packed.size() / 2) ^= 1;
    }
    SECTION("tar cut in a file") {
        build.raw = tar.substr(0, data_at + 1000);
    }
    SECTION("tar cut between two entries") {
        build.raw = tar.substr(0, data_at - 512);
    }
    SECTION("tar cut in a header") {
        build.raw = tar.substr(0, data_at - 100);
    }
    SECTION("tar cut in a file, inside a whole xz") {
        build.raw = xz(tar.substr(0, data_at + 1000));
    }
    SECTION("tar with a damaged header") {
        build.raw = tar;
        build.raw->at(data_at - 500) ^= 1;
    }
    SECTION("zip cut short") {
        build.raw = zip.substr(0, zip.size() - 100);
    }
    SECTION("zip with a wrong CRC") {
        build.raw = replace_all(zip, "marker", "Marker");
    }
    SECTION("no entries") {
        files = Archive();
    }
    SECTION("not an archive") {
        build.raw = "<html>Not found</html>";
    }
    refuses(exits(3, {"cuda_cudart"}));
}

TEST_CASE_METHOD(OneArchive, "an archive must have one top folder") {
    files.add({GENERATE("second/file", "loose-file")});
    refuses(exits(3, {"top-level folder"}));
}

TEST_CASE_METHOD(OneArchive, "odd but harmless shapes install") {
    build.format = GENERATE(Format::tar_xz, Format::pax, Format::zip);
    const auto deep = std::string(60, 'd') + "/" + std::string(60, 'e');
    files = Archive("./not named like the file");
    files.add({"./", Type::folder}).file("late/file").folder("late").folder("late").folder("empty");
    files.file("nothing", "").file("a//b/./c").file("..dots..x").file("-rf").file("100% & $HOME").file(deep);
    files.file("repeated").file("repeated").file("from 1970", "", 0644, 0);
    REQUIRE(install() == exits(0));
    CHECK(snapshot(box.prefix()).without(".minictk").files() ==
          Strings{"-rf", "..dots..x", "100% & $HOME", "a/b/c", deep, "from 1970", "late/file", "nothing",
                  "repeated", "version.json"});
    CHECK(present(box.prefix() / "empty"));
    CHECK(box.run({"verify"}) == exits(0));
}

TEST_CASE_METHOD(OneArchive, "several xz streams are read to their end") {
    const auto tar = files.file("last", std::string(512, 'x')).bytes(Format::tar);
    build.raw = xz(tar.substr(0, 1536)) + xz(tar.substr(1536));
    REQUIRE(install() == exits(0));
    CHECK(file_text(box.prefix() / "last") == std::string(512, 'x'));
}

TEST_CASE_METHOD(OneArchive, "names outside ASCII install the same in any locale") {
    build.format = GENERATE(Format::tar, Format::pax, Format::zip);
    files.file("doc/größe-文档.txt");
    for (const std::string locale : {"C", "C.UTF-8", "xx_XX.missing"}) {
        REQUIRE(install({"-p", locale, "--no-cache"}, {.env = {{"LC_ALL", locale}}}) == exits(0));
        CHECK(names_in(box.work() / locale / "doc") == Strings{"größe-文档.txt"});
    }
}

TEST_CASE_METHOD(OneArchive, "a name that is not text is exit 3") {
    files.file(GENERATE("latin-\xE9", "line\nend"));
    refuses(exits(3, {"cuda_cudart"}));
}

TEST_CASE_METHOD(WindowsArchive, "of names that differ only by case, a fixed one wins for Windows") {
    const bool capital_first = GENERATE(true, false);
    for (const std::string name : {capital_first ? "Same.h" : "same.h", capital_first ? "same.h" : "Same.h"})
        files.file("include/" + name, name);
    REQUIRE(install() == exits(0, {"warning", "Same.h", "same.h"}));
    CHECK(names_in(box.prefix() / "include") == Strings{"Same.h", "cuda_cudart.h"});
    CHECK(file_text(box.prefix() / "include/Same.h") == "Same.h");
    CHECK(box.run({"verify"}) == exits(0));
}

TEST_CASE_METHOD(WindowsArchive, "components whose names differ only by case share one path for Windows") {
    files.file("Docs/README", "runtime");
    release.add("libcublas", "windows-x86_64").files.file("docs/readme", "cublas").file("docs/cublas.txt");
    REQUIRE(install() == exits(0, {"cuda_cudart and libcublas"}));
    auto paths = snapshot(box.prefix()).without(".minictk").without("include").without("licenses").files();
    for (auto& path : paths) path = lowercase(path);
    std::sort(paths.begin(), paths.end());
    CHECK(paths == Strings{"docs/cublas.txt", "docs/readme", "license", "version.json"});
}

TEST_CASE_METHOD(WindowsArchive, "a name that Windows cannot hold is exit 3 on any host") {
    const std::string name = GENERATE("NUL", "aux.h", "file:stream", "dot.", "space ", "what?");
    files.file("include/" + name);
    refuses(exits(3, {name}));
}

}  // namespace minictk::test
