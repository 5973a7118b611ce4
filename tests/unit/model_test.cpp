#include <algorithm>
#include <random>

#include "base/digest.hpp"
#include "base/relative_path.hpp"
#include "base/sys/path.hpp"
#include "base/text/text.hpp"
#include "base/version.hpp"
#include "base/workers.hpp"
#include "minictk/error.hpp"
#include "support/catch.hpp"

using namespace minictk;

TEST_CASE("a relative path is tidied, or refused if it could lead out") {
    CHECK(RelativePath("./a//b/./c/").str() == "a/b/c");
    CHECK(RelativePath("a/..b/c..").str() == "a/..b/c..");
    CHECK(RelativePath("a/b/c").without_first().str() == "b/c");
    for (const char* bad : {"/a", "a/../b", "..", "a\\b", "C:/a", "./C:/a", "a\nb", "a\xFF", "a\xC2\x85"}) {
        CAPTURE(bad);
        CHECK_THROWS_AS(RelativePath(bad), Error);
    }
    CHECK(RelativePath(std::string(255, 'a')).name().size() == 255);
    CHECK_THROWS_WITH(RelativePath(std::string(256, 'a')), test::contains("limit of 255"));
}

TEST_CASE("property: whatever is accepted as a relative path stays below its root") {
    const std::vector<std::string> pieces{"/", "/",  ".", "..",       "a",    "b", "\\",
                                          ":", "C:", " ", "\xC3\xA9", "\xC3", "\n"};
    std::mt19937 random(1);
    const auto root = sys::native("root/below");
    int accepted = 0;
    for (int round = 0; round < 5000; ++round) {
        std::string text;
        for (auto left = random() % 7; left > 0; --left) text += pieces[random() % pieces.size()];
        RelativePath path;
        try {
            path = RelativePath(text);
        } catch (const Error&) {
            continue;
        }
        if (path.empty() || (sys::on_windows && path.windows_problem())) continue;
        ++accepted;
        CAPTURE(text);
        REQUIRE(sys::text(sys::below(root, path).lexically_normal()).starts_with(sys::text(root / "")));
        REQUIRE(RelativePath(path.str()) == path);
        REQUIRE(path.parent() / path.name() == path);
    }
    CHECK(accepted > 300);
}

TEST_CASE("names that Windows cannot hold are found") {
    for (const char* bad : {"a/NUL", "con.h", "a/Com1.txt", "a./b", "a /b", "a/b:c", "a?"}) {
        CAPTURE(bad);
        CHECK(RelativePath(bad).windows_problem().has_value());
    }
    for (const char* good : {"console.h", "com10", "a.b/c d"})
        CHECK_FALSE(RelativePath(good).windows_problem().has_value());
}

TEST_CASE("versions sort by number and keep their spelling") {
    const auto version = [](const char* label) { return Version::parse(label).value(); };
    CHECK(version("9.9.0") < version("9.10.0"));
    CHECK(version("2.0.2") < version("2.0.2.1"));
    CHECK(version("25.03.0").label() == "25.03.0");
    CHECK(version("25.03.0").starts_with(version("25.3")));
    CHECK_FALSE(version("12.10.0").starts_with(version("12.1")));
    CHECK(version("2.32.3-cuda13.4").numbers().size() == 3);
    for (const char* bad : {"", "1..2", "1.", "1.2.3.4.5.6", "1.2/../x", "a", "-1", "99999999999999999999"}) {
        CAPTURE(bad);
        CHECK_FALSE(Version::parse(bad).has_value());
    }
}

TEST_CASE("a digest is exactly 64 hex digits") {
    CHECK(Digest::parse(std::string(64, 'A')).value().hex() == std::string(64, 'a'));
    for (const auto& bad : {std::string(63, 'a'), std::string(63, 'a') + 'g', '-' + std::string(63, 'a')}) {
        CHECK_FALSE(Digest::parse(bad).has_value());
    }
}

TEST_CASE("sizes are rounded into the right unit") {
    CHECK(human_size(999) == "999 B");
    CHECK(human_size(999'960) == "1.0 MB");
    CHECK(human_size(1'924'314'965) == "1.9 GB");
}

TEST_CASE("workers do each task once, and pass the first failure on") {
    std::vector<int> runs(100);
    run_numbered(runs.size(), 4, [&](std::size_t i) { ++runs[i]; });
    CHECK(std::count(runs.begin(), runs.end(), 1) == 100);

    int told = 0;
    CHECK_THROWS_WITH(run_numbered(
                          10, 4, [](std::size_t) { throw Error(ErrorKind::check, "no"); }, [&] { ++told; }),
                      "no");
    CHECK(told == 1);
}
