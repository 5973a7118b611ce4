#include <algorithm>

#include "base/sys/folder.hpp"
#include "support/all.hpp"
#include "support/served.hpp"

namespace minictk::test {
namespace {

/// A prefix with CUPTI and NVRTC of 13.0.2. There is no cache, so the server sees all that is read.
struct TwoInstalled : Served {
    TwoInstalled() {
        box.publish(newer);
        box.publish(small_release());
        REQUIRE(replace("cupti,nvrtc") == exits(0));
        server.reset();
    }

    Result replace(const std::string& components, const Strings& flags = {},
                   const std::string& version = "13.0.2") const {
        return install(Strings{"--no-cache", "-c", components} + flags, version);
    }
    Result add(const std::string& components, const Strings& flags = {},
               const std::string& version = "13.0.2") const {
        return replace(components, Strings{"--mode", "add"} + flags, version);
    }

    MockRelease newer = small_release("13.1.0");
    Path prefix = box.prefix();
    Path receipt = prefix / ".minictk" / "receipt.json";
};

}  // namespace

TEST_CASE_METHOD(TwoInstalled, "replace does nothing to a prefix that matches", "[prefix]") {
    const auto before = snapshot(box.work());
    const auto written = std::filesystem::last_write_time(receipt);
    CHECK_FALSE(json(replace("nvrtc,cupti", {"--json"})).at("changed").boolean());
    CHECK(fetched().empty());
    CHECK(snapshot(box.work()) == before);
    CHECK((std::filesystem::last_write_time(receipt) == written));
}

TEST_CASE_METHOD(TwoInstalled, "replace fetches only what differs and ends as a fresh install", "[prefix]") {
    SECTION("another list") {
        REQUIRE(replace("nvrtc,cublas") == exits(0));
        CHECK(fetched() == Strings{"libcublas"});
        CHECK(snapshot(prefix) == fresh({"-c", "nvrtc,cublas"}));
    }
    SECTION("a release that shares an archive") {
        newer.build("cuda_cupti") = small_release().build("cuda_cupti");
        box.publish(newer);
        REQUIRE(replace("cupti,nvrtc", {}, "13.1.0") == exits(0));
        CHECK(fetched() == Strings{"cuda_nvrtc"});
        CHECK(snapshot(prefix) == fresh({"-c", "cupti,nvrtc"}, "13.1.0"));
    }
    SECTION("a deleted or edited file") {
        const auto before = snapshot(prefix);
        std::filesystem::remove(prefix / "include/cuda_cupti.h");
        if (GENERATE(true, false)) put_file(prefix / "include/cuda_cupti.h", "edited");
        REQUIRE(replace("cupti,nvrtc") == exits(0));
        CHECK(fetched() == Strings{"cuda_cupti"});
        CHECK(snapshot(prefix) == before);
    }
    SECTION("an exclusion, made and then dropped") {
        const auto before = snapshot(prefix);
        REQUIRE(replace("cupti,nvrtc", {"--exclude", "*.txt"}) == exits(0));
        CHECK_FALSE(present(prefix / "share"));
        REQUIRE(replace("cupti,nvrtc") == exits(0));
        CHECK(snapshot(prefix) == before);
    }
    CHECK(names_in(box.work()) == Strings{"cuda_toolkit"});
}

TEST_CASE_METHOD(TwoInstalled, "replace deletes other people's files only with --force", "[prefix]") {
    const std::string theirs = GENERATE("notes.txt", "include/notes.txt", "deep/down/.notes");
    const std::string components = GENERATE("cupti,nvrtc", "cublas");
    CAPTURE(theirs);
    put_file(prefix / theirs, "mine");
    const auto before = snapshot(box.work());

    CHECK(replace(components) == exits(1, {theirs.substr(0, theirs.find('/')), "--force"}));
    CHECK(fetched().empty());
    CHECK(replace(components, {"--force", "--dry-run"}) == exits(0));
    CHECK(snapshot(box.work()) == before);

    REQUIRE(replace(components, {"--force"}) == exits(0));
    CHECK(snapshot(prefix) == fresh({"-c", components}));
}

TEST_CASE_METHOD(TwoInstalled, "a file that arrives during the download is not deleted", "[prefix]") {
    server.decide("libcublas", [&](const HttpRequest&) {
        put_file(prefix / "notes.txt", "mine");
        return Reply{};
    });
    const auto result = GENERATE(true, false) ? add("cublas") : replace("cublas");
    if (result.exit_code != 0) CHECK(result == exits(1, {"notes.txt"}));
    CHECK(present(prefix / "notes.txt"));
    CHECK(box.run({"verify"}) == exits(0));
}

TEST_CASE("--force never empties the home folder or the working folder or one above it", "[prefix]") {
    Sandbox box;
    box.publish(small_release());
    const auto here = box.work() / "a" / "b";
    put_file(here / "thesis.txt", "mine");
    put_file(box.home() / "thesis.txt", "mine");
    const auto before = snapshot(box.root());
    for (const auto& prefix : Strings{text(box.home()), ".", "..", "../..", "../b/", text(box.work())}) {
        CHECK(box.install({"--no-cache", "--force", "-p", prefix}, {.cwd = here}) ==
              exits(1, {"never emptied"}));
        CHECK(snapshot(box.root()) == before);
    }
}

TEST_CASE("the working folder can be a prefix while it holds nothing else", "[prefix]") {
    Sandbox box;
    box.publish(small_release());
    REQUIRE(box.install({"-p", ".", "-c", "cupti"}) == exits(0));
    const auto result = box.install({"-p", ".", "-c", "nvrtc", "--verbose"});
    REQUIRE(result == exits(0));
    CHECK(commit_path(result) == "journal");
    CHECK(box.installed(box.work()) == Strings{"cuda_nvrtc"});
}

TEST_CASE_METHOD(TwoInstalled, "add leaves all else as it is", "[prefix]") {
    put_file(prefix / "notes.txt", "mine");
    put_file(prefix / "include/cuda_cupti.h", "patched");
    std::filesystem::create_directory(prefix / "empty");
    const auto before = snapshot(prefix).without(".minictk").without("version.json");

    REQUIRE(add("cublas") == exits(0));
    CHECK(fetched() == Strings{"libcublas"});
    const auto after = snapshot(prefix);
    CHECK(std::includes(after.entries.begin(), after.entries.end(), before.entries.begin(),
                        before.entries.end()));
    CHECK(box.installed() == Strings{"cuda_cupti", "cuda_nvrtc", "libcublas"});

    CHECK_FALSE(json(add("cublas", {"--json"})).at("changed").boolean());
    CHECK(fetched().empty());
    CHECK(snapshot(prefix) == after);
}

TEST_CASE_METHOD(TwoInstalled, "add takes a component from another release", "[prefix]") {
    REQUIRE(add("nvrtc", {}, "13.1.0") == exits(0));
    CHECK(names_in(prefix / "share/cuda_nvrtc") == Strings{"13.1.0.txt"});
    CHECK(names_in(prefix / "share/cuda_cupti") == Strings{"13.0.2.txt"});
    const auto versions = JsonView::parse(file_text(prefix / "version.json"), "version.json", "");
    CHECK(versions.at("cuda").at("version").string() == "13.0.2");
    CHECK(versions.at("cuda_nvrtc").at("version").string() == "13.1.0");
    CHECK(box.run({"verify"}) == exits(0));
}

TEST_CASE_METHOD(Served, "add leaves a dependency that the prefix has", "[prefix]") {
    box.publish(MockRelease::toolkit("13.1.0"));
    box.publish(MockRelease::toolkit());
    REQUIRE(install({"-c", "cublas"}) == exits(0));
    server.reset();
    REQUIRE(install({"-c", "cusolver", "--mode", "add"}, "13.1.0") == exits(0));
    CHECK(fetched() == Strings{"libcusolver", "libcusparse", "libnvjitlink"});
    CHECK_THAT(file_text(box.prefix() / "include/libcublas.h"), contains("13.0.2"));
}

TEST_CASE_METHOD(TwoInstalled, "cccl takes the place of cuda_cccl and the other way round", "[prefix]") {
    newer.add("cuda_cccl");
    MockRelease renamed("13.3.0");
    renamed.add("cccl");
    box.publish(newer);
    box.publish(renamed);
    REQUIRE(add("cccl", {}, "13.1.0") == exits(0));
    const auto before = snapshot(prefix);
    REQUIRE(add("cuda_cccl", {}, "13.3.0") == exits(0));
    CHECK(box.installed() == Strings{"cccl", "cuda_cupti", "cuda_nvrtc"});
    CHECK_FALSE(present(prefix / "licenses/cuda_cccl"));
    REQUIRE(add("cccl", {}, "13.1.0") == exits(0));
    CHECK(snapshot(prefix).without("LICENSE").without(".minictk") ==
          before.without("LICENSE").without(".minictk"));
}

TEST_CASE_METHOD(TwoInstalled, "add needs a prefix of the same platform", "[prefix]") {
    box.publish(small_release("13.0.2", {native_key(), "linux-ppc64le"}));
    const auto before = snapshot(box.work());
    CHECK(add("cublas", {"-p", "no/where"}) == exits(1, {"where", "does not exist"}));
    CHECK(add("cublas", {"--host-platform", "linux-ppc64le", "--force"}) ==
          exits(2, {"linux-ppc64le", std::string(native_platform().name)}));
    CHECK(snapshot(box.work()) == before);

    const Strings other{"--host-platform", "linux-ppc64le"};
    REQUIRE(replace("cupti", other) == exits(0));
    CHECK(snapshot(prefix) == fresh(other + Strings{"-c", "cupti"}));
}

TEST_CASE_METHOD(TwoInstalled, "add overwrites another installer's file only with --force", "[prefix]") {
    REQUIRE(sys::remove_tree(prefix));
    put_file(prefix / "version.json", "theirs");
    put_file(prefix / "LICENSE", "theirs");
    put_file(prefix / "include/cuda_cupti.h", small_release().build("cuda_cupti").header());
    put_file(prefix / "include/cuda_nvrtc.h", "theirs");
    const auto before = snapshot(box.work());

    CHECK(add("cupti,nvrtc") == exits(1, {"include/cuda_nvrtc.h", "--force"}));
    CHECK(snapshot(box.work()) == before);
    CHECK(add("cupti") == exits(0));
    CHECK(add("nvrtc", {"--force"}) == exits(0));
    CHECK(file_text(prefix / "include/cuda_nvrtc.h") == small_release().build("cuda_nvrtc").header());
    CHECK(file_text(prefix / "version.json") == "theirs");
    CHECK(file_text(prefix / "LICENSE") == "theirs");
    CHECK(box.run({"verify"}) == exits(0));
}

TEST_CASE_METHOD(TwoInstalled, "a failed run leaves the prefix as it was", "[prefix]") {
    const auto flags =
        GENERATE(Strings{"--force"}, Strings{"--mode", "add"}, Strings{"-p", "new/deep/prefix"});
    put_file(prefix / "notes.txt", "mine");
    const auto before = snapshot(box.work());
    int code = 3;
    SECTION("a missing archive") {
        server.always("libcublas", {.status = 404});
        code = 4;
    }
    SECTION("a wrong hash") {
        newer.build("libcublas").claimed_sha256 = sha256_hex("something else");
    }
    SECTION("an unsafe archive") {
        newer.build("libcublas").files.file("../../escaped");
    }
    box.publish(newer);
    CHECK(replace("cupti,cublas", flags, "13.1.0") == exits(code, {"libcublas"}));
    CHECK(snapshot(box.work()) == before);
}

TEST_CASE_METHOD(TwoInstalled, "a damaged or newer receipt stops all but replace --force", "[prefix]") {
    std::string cause = "receipt.json";
    int code = 1;
    SECTION("cut short") {
        std::filesystem::resize_file(receipt, 100);
    }
    SECTION("empty") {
        put_file(receipt, "");
    }
    SECTION("with a path that leaves the prefix") {
        edit_file(receipt, "include/cuda_cupti.h", "../outside.txt");
        code = 3;
    }
    SECTION("newer") {
        edit_file(receipt, "\"format\": 3", "\"format\": 99");
        cause = "reads only up to version";
    }
    put_file(box.work() / "outside.txt", "mine");
    const auto before = snapshot(box.work());
    for (const auto& result : {replace("cublas"), add("cublas", {"--force"}), box.run({"remove", "cupti"}),
                               box.run({"list"}), box.run({"verify"})}) {
        CHECK(result == exits(code, {"receipt.json", cause}));
    }
    CHECK(snapshot(box.work()) == before);
    REQUIRE(replace("cublas", {"--force"}) == exits(0));
    CHECK(snapshot(prefix) == fresh({"-c", "cublas"}));
    CHECK(present(box.work() / "outside.txt"));
}

TEST_CASE_METHOD(TwoInstalled, "a file is never taken for a prefix", "[prefix]") {
    put_file(box.work() / "file", "mine");
    CHECK(replace("cupti", {"--force", "-p", "file"}) == exits(1, {"not a folder"}));
    CHECK(file_text(box.work() / "file") == "mine");
}

}  // namespace minictk::test
