#include "support/all.hpp"
#include "support/served.hpp"

// Folders just as each release wrote them; see tests/formats/write-sample.sh.
namespace minictk::test {
namespace {

struct Sample {
    explicit Sample(const std::string& release) {
        const auto file = source_folder() / "tests/formats" / ("written-by-" + release + ".tar.xz");
        Process tar("/bin/tar", {"--no-same-owner", "-xf", text(file)},
                    {.env = {{"PATH", "/usr/bin:/bin"}}, .cwd = box.work()});
        REQUIRE(tar.wait() == exits(0));
        // So that nothing can be made again from the archives.
        std::filesystem::rename(box.work() / "source", box.work() / "hidden");
    }

    Result run(const Strings& arguments, const std::string& folder = ".") const {
        return box.run(arguments, {.env = {{"MINICTK_OFFLINE", "1"}, {"MINICTK_CACHE_DIR", text(cache)}},
                                   .cwd = box.work() / folder});
    }
    void check_whole(const Path& prefix) const {
        for (const std::string name : {"cuda_cupti", "cuda_nvrtc"})
            CHECK(file_text(box.work() / prefix / ("lib64/lib" + name + ".so")) == name + '\n');
        CHECK(run({"verify", "-p", text(prefix)}) == exits(0));
    }

    Sandbox box;
    Path cache = box.work() / "cache";
};

}  // namespace

TEST_CASE("each release's toolkit, lock file, pins, caches and mirror open") {
    const Sample sample(GENERATE("0.1.0", "0.2.0", "0.3.0", "0.4.0"));
    sample.check_whole("toolkit");
    const Strings named{"13.99.0", "-c", "nvrtc,cupti", "--pins", "pins.tsv"};
    const Strings locked{"--lock", "plain.lock", "--pins", "pins.tsv"};
    const auto install = [&](const std::string& prefix, const Strings& flags) {
        const auto result =
            sample.run(Strings{"install", "--host-platform", "linux-64", "-p", prefix} + flags);
        REQUIRE(result == exits(0));
        CHECK_THAT(result.err, !contains("warning"));
        sample.check_whole(prefix);
    };
    install("toolkit", locked + Strings{"--no-cache"});
    install("by-pins", named);
    install("by-lock-file", locked);
    install("by-original", locked + Strings{"--cache-dir", "original-cache", "--cache-form", "original"});
    install("by-mirror", named + Strings{"--mirror", "mirror", "--no-cache"});
}

TEST_CASE("each release's project, packed mirror and cached toolkit open") {
    if (native_platform().name != "linux-64") SKIP_TEST("the samples' toolkits are for x86-64");
    const Sample sample(GENERATE("0.2.0", "0.3.0", "0.4.0"));
    const auto project = sample.box.work() / "project";
    const auto lock_file = file_text(project / "minictk.lock");
    const auto toolkit = snapshot(project / "cuda_toolkit").without(".minictk");
    REQUIRE(sample.run({"env", "--locked", "--no-cache"}, "project") == exits(0));
    CHECK(snapshot(project / "cuda_toolkit").without(".minictk") == toolkit);
    CHECK(sample.run({"verify"}, "project") == exits(0));
    CHECK(sample.run({"install", "--no-cache", "-p", "../by-packs", "--pins", "../pins.tsv"}, "project") ==
          exits(0, {"packed)"}));
    sample.check_whole("by-packs");

    for (const auto& name : names_in(sample.cache / "toolkits-v1"))
        sample.check_whole(sample.cache / "toolkits-v1" / name / "cuda");
    const auto cached =
        sample.run({"env", "--json", "--cuda", "13.99.0", "-c", "nvrtc,cupti", "--pins", "pins.tsv"});
    sample.check_whole(json(cached).at("CUDA_PATH").string());

    put_file(project / "minictk.toml", file_text(project / "minictk.toml") + "shared = true\n");
    const auto shared = sample.run({"env", "--locked", "--json", "--pins", "../pins.tsv"}, "project");
    sample.check_whole(json(shared).at("CUDA_PATH").string());
    CHECK(file_text(project / "minictk.lock") == lock_file);
}

TEST_CASE("each release's project with two releases opens") {
    if (native_platform().name != "linux-64") SKIP_TEST("the samples' toolkits are for x86-64");
    const Sample sample("0.4.0");
    for (const std::string release : {"13.99.0", "12.99.0"}) {
        const auto variables =
            json(sample.run({"env", "--locked", "--json", "--cuda", release}, "two-releases"));
        CHECK(variables.string_at("MINICTK_RELEASE") == release);
        sample.check_whole(variables.string_at("CUDA_PATH"));
    }
}

}  // namespace minictk::test
