#include "support/all.hpp"
#include "support/served.hpp"

namespace minictk::test {
namespace {

struct TwoReleases : Served {
    TwoReleases() {
        for (const auto* version : {"12.8.1", "13.0.2"}) box.publish(small_release(version));
    }
};

}  // namespace

TEST_CASE_METHOD(TwoReleases, "--cuda keeps toolkits side by side in the cache, until they are pruned",
                 "[project]") {
    const auto home_of = [&](const std::string& version) {
        const auto result = box.run(served({"env", "--json", "--cuda", version, "-c", "nvrtc"}));
        REQUIRE(result == exits(0));
        return sys::native(json(result).at("CUDA_HOME").string());
    };
    const auto twelve = home_of("12.8");
    const auto thirteen = home_of("13.0.2");
    CHECK(home_of("12.8.1") == twelve);
    CHECK(fetched() == Strings{"cuda_nvrtc", "cuda_nvrtc"});
    CHECK(present(twelve / "share/cuda_nvrtc/12.8.1.txt"));
    CHECK(present(thirteen / "share/cuda_nvrtc/13.0.2.txt"));
    CHECK(names_in(box.work()).empty());
    CHECK_THAT(box.run({"cache", "info"}).out, contains("CUDA 12.8.1") && contains("CUDA 13.0.2"));

    REQUIRE(box.run({"cache", "prune"}) == exits(0));
    CHECK(present(twelve));
    REQUIRE(box.run({"cache", "prune", "--older-than", "0"}) == exits(0));
    CHECK(names_in(box.cache()).empty());
    CHECK(box.run(served({"env", "--cuda", "12.8", "--no-cache"})) == exits(2, {"no cache"}));
    CHECK(box.run({"env", "-c", "nvcc"}) == exits(2, {"needs --cuda"}));
}

TEST_CASE_METHOD(TwoReleases, "add takes the toolkit's own release and files", "[project]") {
    auto release = small_release("12.8.1");
    release.build("libcublas").files.file("include/cublas_v2.h", "");
    box.publish(release);
    REQUIRE(install({"-c", "nvrtc", "--files", "build"}, "12.8.1") == exits(0));
    REQUIRE(box.run(served({"add", "cublas_v2.h"})) == exits(0));
    CHECK(present(box.prefix() / "share/libcublas/12.8.1.txt"));
    CHECK(lines_with(box.run({"list"}).out, "only build files") == 2);
    CHECK(box.run(served({"add", "cublas", "-p", "nowhere"})) == exits(1, {"minictk install"}));
}

TEST_CASE_METHOD(TwoReleases, "the prefix is the flag, the variable, the default, and for readers CUDA_PATH",
                 "[project]") {
    REQUIRE(box.run(served({"install", "12.8.1", "-c", "nvrtc"}), {.env = {{"MINICTK_PREFIX", "named"}}}) ==
            exits(0));
    const Launch active{.env = {{"CUDA_PATH", text(box.work() / "named")}}};
    CHECK_THAT(box.run({"list"}, active).out, contains("CUDA 12.8.1"));
    CHECK(box.run({"remove", "nvrtc"}, active) == exits(1, {"cuda_toolkit"}));
    CHECK(box.run(served({"verify", "--repair"}), active) == exits(1, {"cuda_toolkit"}));
    CHECK(box.run({"list"}, {.env = {{"CUDA_PATH", text(box.work())}}}) == exits(1, {"cuda_toolkit"}));
    REQUIRE(install({"-c", "nvrtc"}) == exits(0));
    CHECK_THAT(box.run({"list"}, active).out, contains("CUDA 13.0.2"));
    CHECK_THAT(box.run({"list", "-p", "cuda_toolkit"}, {.env = {{"MINICTK_PREFIX", "named"}}}).out,
               contains("CUDA 13.0.2"));
}

TEST_CASE_METHOD(TwoReleases, "a bare install takes a lone lock file, and rewriting one says what changed",
                 "[project]") {
    CHECK(box.run(served({"install"})) == exits(2, {"no CUDA version"}));
    REQUIRE(box.run(served({"lock", "12.8.1", "-c", "nvrtc,cublas"})) == exits(0));
    REQUIRE(box.run(served({"install"})) == exits(0));
    CHECK(box.installed() == Strings{"cuda_nvrtc", "libcublas"});
    CHECK_FALSE(present(box.prefix() / ".gitignore"));
    CHECK(box.run(served({"lock", "13.0.2", "-c", "nvrtc,cupti"})) ==
          exits(0, {"removed libcublas 12.8.1", "added cuda_cupti 13.0.2",
                    "changed cuda_nvrtc from 12.8.1 to 13.0.2"}));
    CHECK(box.run(served({"lock", "--update"})) == exits(2, {"minictk.toml"}));
}

TEST_CASE_METHOD(TwoReleases,
                 "help works, uninstall points to remove, and a failure is JSON when that is asked for") {
    CHECK(box.run({"help"}).out == box.run({"--help"}).out);
    CHECK(box.run({"help", "cache", "prune"}).out == box.run({"cache", "prune", "--help"}).out);
    CHECK(box.run({"help", "nothing"}) == exits(2));
    CHECK(box.run(served({"uninstall", "nvcc"})) == exits(2, {"'remove'"}));
    for (const auto& [flag, code] : {std::pair("--quiet", 1), std::pair("--no-such-flag", 2)}) {
        const auto result = box.run({"list", "--json", flag});
        CHECK(result == exits(code));
        const auto error = JsonView::parse(result.out, "output", "").at("error");
        CHECK(error.at("exit_code").integer() == code);
        CHECK_THAT(result.err, contains(error.at("message").string()));
    }
    CHECK(box.run({"run", "--json", "--", "nvcc"}).out.empty());
}

}  // namespace minictk::test
