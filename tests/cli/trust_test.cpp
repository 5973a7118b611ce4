#include "model/formats/pins.hpp"
#include "support/all.hpp"

namespace minictk::test {
namespace {

// A mock of 13.0.2 differs from the built-in pin, and 99.0.0 has none.
MockRelease one_component_release(const std::string& version, const std::string& component = "cuda_cudart") {
    MockRelease release(version);
    release.add(component);
    return release;
}

std::string builtin_pin(const std::string& version) {
    for (const auto& pin : formats::builtin_pins()) {
        if (pin.release.product == "cuda" && pin.release.version.label() == version)
            return pin.release.manifest.hex();
    }
    throw std::logic_error(version + " is not pinned");
}

struct SmallRelease {
    explicit SmallRelease(const std::string& version) : release(one_component_release(version)) {
        box.publish(release);
    }

    [[nodiscard]] Result install(const std::string& source_flag, const Strings& flags = {}) const {
        return box.install(Strings{source_flag, server.url()} + flags);
    }
    [[nodiscard]] bool is_untouched() const {
        return server.count("archive") == 0 && names_in(box.work()).empty();
    }

    MockRelease release;
    Sandbox box;
    Server server{box.source()};
};

}  // namespace

TEST_CASE("a manifest that matches its built-in pin is used from any source without a warning") {
    SKIP_WITHOUT_REAL_MANIFEST();
    const Sandbox box;
    const Server server(folder_with_real_manifest());
    for (const std::string flag : {"--mirror", "--base-url"}) {
        const auto result =
            box.run({"cache-key", "13.0.2", flag, server.url(), "--require-pin", "--no-cache"});
        CHECK(result == exits(0));
        CHECK_THAT(result.out, contains("-m" + builtin_pin("13.0.2")));
        CHECK_THAT(result.err, !contains("warning"));
    }
}

TEST_CASE("a mirror's manifest that differs from its pin is refused, with both hashes and the way out") {
    const SmallRelease served("13.0.2");
    const auto refusal =
        exits(3, {builtin_pin("13.0.2"), served.release.manifest_sha256(), "--manifest-sha256", "--pins"});
    CHECK(served.install("--mirror") == refusal);
    CHECK(served.install("--mirror", {"--allow-unpinned"}) == refusal);
    CHECK(served.install("--mirror", {"--dry-run"}) == refusal);
    CHECK(served.is_untouched());
}

TEST_CASE("a mirror's manifest that has no pin needs --allow-unpinned") {
    const SmallRelease served("99.0.0");
    CHECK(served.install("--mirror") ==
          exits(3, {served.release.manifest_sha256(), "--allow-unpinned", "--manifest-sha256", "--pins"}));
    CHECK(served.is_untouched());
    CHECK(served.install("--mirror", {"--allow-unpinned"}) == exits(0));
    CHECK(served.box.installed() == Strings{"cuda_cudart"});
    CHECK(served.install("--mirror") == exits(3));
}

TEST_CASE("--base-url warns of a pin that differs or is missing, and --require-pin refuses") {
    const SmallRelease served(GENERATE("13.0.2", "99.0.0"));
    CHECK(served.install("--base-url", {"--require-pin"}) ==
          exits(3, {served.release.manifest_sha256(), "--manifest-sha256"}));
    CHECK(served.is_untouched());
    CHECK(served.install("--base-url") == exits(0, {"warning", served.release.manifest_sha256()}));
    CHECK(served.box.installed() == Strings{"cuda_cudart"});
    CHECK(served.install("--mirror") == exits(3));
}

TEST_CASE("the user's own pin replaces the built-in one and is enforced for every source") {
    const SmallRelease served(GENERATE("13.0.2", "99.0.0"));
    const std::string source = GENERATE("--mirror", "--base-url");
    const auto other = one_component_release(served.release.version(), "cuda_nvcc");
    const auto& box = served.box;
    put_file(box / "wrong.tsv", other.pins());
    put_file(box / "both.tsv", other.pins() + served.release.pins());

    const auto refusal = exits(3, {other.manifest_sha256(), served.release.manifest_sha256()});
    CHECK(served.install(source, {"--manifest-sha256", other.manifest_sha256(), "--allow-unpinned"}) ==
          refusal);
    CHECK(served.install(source, {"--pins", text(box / "wrong.tsv")}) == refusal);
    CHECK(served.is_untouched());

    for (const auto& pin : {Strings{"--manifest-sha256", served.release.manifest_sha256()},
                            Strings{"--pins", text(box / "both.tsv")}}) {
        const auto result = served.install(source, pin + Strings{"--require-pin", "--no-cache"});
        CHECK(result == exits(0));
        CHECK_THAT(result.err, !contains("warning"));
    }
    CHECK(box.installed() == Strings{"cuda_cudart"});
}

TEST_CASE("the user's pin refuses even the manifest that the built-in pin names") {
    SKIP_WITHOUT_REAL_MANIFEST();
    const Sandbox box;
    const Strings command{"cache-key", "13.0.2", "--mirror", text(folder_with_real_manifest())};
    REQUIRE(box.run(command) == exits(0));
    CHECK(box.run(command + Strings{"--manifest-sha256", sha256_hex("other")}) ==
          exits(3, {builtin_pin("13.0.2")}));
}

TEST_CASE("a pin that cannot be read is an error, not the absence of a pin") {
    const SmallRelease served("13.0.2");
    put_file(served.box / "short.tsv", "cuda\t13.0.2\tabc\n");
    CHECK(served.install("--base-url", {"--manifest-sha256", "abc"}) == exits(2, {"--manifest-sha256"}));
    CHECK(served.install("--base-url", {"--pins", text(served.box / "short.tsv")}) ==
          exits(1, {"short.tsv", "line 1"}));
    CHECK(served.install("--base-url", {"--pins", "missing.tsv"}) == exits(1, {"missing.tsv"}));
    CHECK(served.is_untouched());
}

TEST_CASE("--mirror wins over --base-url, and brings its rules") {
    const SmallRelease served("13.0.2");
    const Server unused(served.box.source());
    CHECK(served.install("--mirror", {"--base-url", unused.url()}) == exits(3));
    CHECK(unused.count() == 0);
}

TEST_CASE("nothing is parsed or decompressed before its hash has matched") {
    SmallRelease served("13.0.2");
    SECTION("a manifest") {
        served.server.always("redistrib", {.body = "{ not JSON"});
        const auto result = served.install("--mirror");
        CHECK(result == exits(3, {sha256_hex("{ not JSON")}));
        CHECK_THAT(result.err, !contains("JSON"));
    }
    SECTION("an archive") {
        auto& build = served.release.build("cuda_cudart");
        build.claimed_sha256 = sha256_hex("other");
        build.files.file("../escape");
        served.box.publish(served.release);
        const auto result = served.install("--base-url");
        CHECK(result == exits(3, {sha256_hex("other")}));
        CHECK_THAT(result.err, !contains("escape"));
    }
}

TEST_CASE("pins add writes a pin that install then enforces") {
    SmallRelease served("99.0.0");
    const Strings pins{"--pins", text(served.box / "pins.tsv")};
    const auto add = Strings{"pins", "add", "99.0.0", "--mirror", served.server.url()} + pins;
    REQUIRE(served.box.run(add) == exits(0));
    const auto written = file_text(served.box / "pins.tsv");
    CHECK(lines_with(written, "cuda\t99.0.0\t" + served.release.manifest_sha256()) == 1);
    CHECK(served.install("--mirror", pins) == exits(0));

    REQUIRE(served.box.run(add) == exits(0));
    served.server.script("redistrib", {{.body = "<html>Sign in</html>"}, {.status = 404}});
    CHECK(served.box.run(add) == exits(4, {"HTML"}));
    CHECK(served.box.run(add) == exits(4, {"404"}));
    CHECK(file_text(served.box / "pins.tsv") == written);

    const auto again = one_component_release("99.0.0", "cuda_nvcc");
    served.box.publish(again);
    CHECK(served.install("--mirror", pins + Strings{"--no-cache"}) == exits(3));
    CHECK(served.box.run(add) == exits(0, {"warning"}));
    CHECK_THAT(file_text(served.box / "pins.tsv"), contains(written) && contains(again.manifest_sha256()));
}

TEST_CASE("pins check compares the pins with a server, whatever the cache holds") {
    SmallRelease served("99.0.0");
    put_file(served.box / "pins.tsv", served.release.pins());
    const Strings pins{"--pins", text(served.box / "pins.tsv")};
    const auto check = Strings{"pins", "check", "--mirror", served.server.url(), "--retries", "0"} + pins;
    REQUIRE(served.install("--mirror", pins) == exits(0));
    CHECK(served.box.run(check) == exits(0));

    const auto again = one_component_release("99.0.0", "cuda_nvcc");
    served.box.publish(again);
    const auto result = served.box.run(check);
    CHECK(result == exits(3));
    CHECK_THAT(result.out + result.err,
               contains(served.release.manifest_sha256()) && contains(again.manifest_sha256()));

    served.server.always("", {.status = 503});
    CHECK(served.box.run(check) == exits(4, {"503"}));
    served.server.always("", {.status = 404});
    CHECK(served.box.run(check).exit_code != 0);
}

TEST_CASE("pins check finds that the built-in pins match NVIDIA's manifests") {
    SKIP_WITHOUT_SHARED();
    Sandbox box;
    std::filesystem::copy(shared_folder() / "manifests" / "cuda", box.source());
    const Strings check{"pins", "check", "--mirror", text(box.source())};
    CHECK(box.run(check) == exits(0));
    put_file(box.source() / "redistrib_13.0.3.json", one_component_release("13.0.3").manifest());
    const auto result = box.run(check);
    CHECK(result == exits(3));
    CHECK_THAT(result.out + result.err, contains(builtin_pin("13.0.3")));
}

}  // namespace minictk::test
