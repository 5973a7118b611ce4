#include "base/text/text.hpp"
#include "support/all.hpp"

namespace minictk::test {
namespace {

/// Colours a terminal, sets its title, and gives GitHub's runner a command in each of its two forms.
constexpr const char* hostile = "x\x1b[31m\x1b]0;title\x07\xC2\x9B\r\n::error::one ##[error]two";

void check_harmless(const Result& result) {
    INFO(result);
    const auto log = "\n" + result.out + "\n" + result.err;
    for (const auto* part : {"\x1b", "\x07", "\xC2\x9B", "\r", "##["}) CHECK_THAT(log, !contains(part));
    CHECK_THAT(replace_all(log, " ", ""), !contains("\n::"));
}

std::string cache_key(const Sandbox& box, const Strings& flags) {
    const auto result = box.run(Strings{"cache-key", "13.0.2", "--base-url", text(box.source())} + flags);
    REQUIRE(result == exits(0));
    return result.out;
}

}  // namespace

TEST_CASE("--dry-run shows components, versions and size, and changes nothing") {
    MockRelease release;
    auto& build = release.add("libcublas");
    build.version = "13.1.0.3";
    build.claimed_size = 123'000'000;
    Sandbox box;
    box.publish(release);
    const Server server(box.source());
    const auto before = snapshot(box.root());

    const auto result = box.install({"--base-url", server.url(), "-c", "cublas", "--dry-run"});
    REQUIRE(result == exits(0));
    for (const auto* part : {"libcublas", "13.1.0.3", "123"}) CHECK_THAT(result.out, contains(part));
    CHECK(snapshot(box.root()) == before);
    CHECK(server.count("archive") == 0);
}

TEST_CASE("--json describes each archive, and a real install adds the prefix and cache key") {
    auto release = MockRelease::toolkit();
    Sandbox box;
    box.publish(release);
    const Strings flags{"-c", "cusparse", "--json"};
    const auto planned = json(box.install(flags + Strings{"--dry-run"}));
    const auto installed = json(box.install(flags));

    for (const auto& document : {planned, installed}) {
        const auto components = document.at("components").items();
        REQUIRE(components.size() == 5);
        for (const auto& component : components) {
            const auto bytes = release.build(component.at("name").string()).bytes();
            CHECK(component.at("version").string() == "13.0.2");
            CHECK(component.at("sha256").string() == sha256_hex(bytes));
            CHECK(component.at("size").integer() == std::ssize(bytes));
        }
    }
    CHECK(sys::native(installed.at("prefix").string()) == box.prefix());
    CHECK(installed.at("cache_key").string() + "\n" == cache_key(box, {"-c", "cusparse"}));
}

TEST_CASE("cache-key hashes the resolved components and the manifest") {
    const auto release = MockRelease::toolkit("13.0.2", {"linux-sbsa", "windows-x86_64"});
    Sandbox box;
    box.publish(release);
    const auto expected = [&](const std::string& platform, std::string_view components) {
        return "mini-ctk-13.0.2-" + platform + "-" + sha256_hex(components) + "-m" +
               release.manifest_sha256() + "\n";
    };
    CHECK(cache_key(box, {"--host-platform", "win-64", "-c", "cusparse NVRTC,libcufile"}) ==
          expected("win-64", "cuda_cccl,cuda_crt,cuda_cudart,cuda_nvrtc,libcusparse,libnvjitlink"));
    CHECK(cache_key(box, {"--host-platform", "linux-sbsa", "-c", "cusparse", "--no-deps"}) ==
          expected("linux-aarch64", "libcusparse"));
    CHECK(names_in(box.work()).empty());

    const auto refused = box.run({"cache-key", "13.0.2", "--mirror", text(box.source())});
    CHECK(refused == exits(3));
    CHECK(refused.out.empty());
}

TEST_CASE("versions lists the pinned releases in order, each once") {
    const Sandbox box;
    const auto result = box.run({"versions"});
    REQUIRE(result == exits(0));
    for (const auto* version : {"11.4.2", "12.8.1", "13.0.2", "13.4.1"})
        CHECK(lines_with(result.out, version) == 1);
    CHECK(lines_with(result.out, "13.2.9") == 0);
    const auto at = [&](const char* version) { return result.out.find(version); };
    CHECK((at("11.4.2") < at("12.8.1")) == (at("12.8.1") < at("13.0.2")));

    const auto as_json = box.run({"versions", "--json"});
    CHECK_NOTHROW(json(as_json));
    CHECK_THAT(as_json.out, contains("\"13.0.2\""));
}

TEST_CASE("components lists what a release has for a platform") {
    auto release = MockRelease::toolkit("13.0.2", {"linux-x86_64", "windows-x86_64"});
    auto& build = release.add("libcufft", "windows-x86_64");
    build.version = "12.0.0.61";
    build.claimed_size = 234'000'000;
    Sandbox box;
    box.publish(release);
    const Strings command{"components",       "13.0.2",          "--base-url",
                          text(box.source()), "--host-platform", "win-64"};

    const auto result = box.run(command);
    REQUIRE(result == exits(0));
    const auto rest = result.out.substr(result.out.find("libcufft"));
    for (const auto* part : {"12.0.0.61", "234", "CUDA Toolkit"})
        CHECK_THAT(rest.substr(0, rest.find('\n')), contains(part));
    CHECK_THAT(result.out, !contains("libcufile"));
    CHECK(component_names(box.run(command + Strings{"--json"})).size() == 15);
}

TEST_CASE("a log gets one line per component, --quiet none, and --verbose each request") {
    const auto release = MockRelease::toolkit();
    Sandbox box;
    box.publish(release);
    const Server server(box.source());
    const Strings flags{"--base-url", server.url(), "--manifest-sha256", release.manifest_sha256(),
                        "-c",         "cusolver",   "--no-cache"};

    const auto plain = box.install(flags);
    REQUIRE(plain == exits(0));
    for (const auto& name : box.installed()) CHECK(lines_with(plain.err, name) == 1);
    check_harmless(plain);

    const auto quiet = box.install(flags + Strings{"-p", "quiet", "--quiet"});
    CHECK(quiet == exits(0));
    CHECK(quiet.err.empty());
    CHECK(box.install(flags + Strings{"-p", "verbose", "--verbose"}) ==
          exits(0, {server.url() + "/libcublas/"}));
    CHECK(box.install(flags + Strings{"-c", "cublass", "--quiet"}) == exits(2, {"cublass"}));
}

TEST_CASE("variables give the defaults of flags, and flags win") {
    Sandbox box;
    box.publish(MockRelease::toolkit());
    const Server server(box.source());
    const Strings command{"install", "13.0.2", "-c", "nvrtc", "--no-cache"};
    const Launch base{.env = {{"MINICTK_BASE_URL", server.url()}}};

    CHECK(box.run(command + Strings{"--base-url", text(box.source())}, base) == exits(0));
    CHECK(box.run(command, {.env = {{"MINICTK_BASE_URL", server.url()}, {"MINICTK_OFFLINE", "1"}}}) ==
          exits(4));
    CHECK(server.count() == 0);
    CHECK(box.run(command + Strings{"-p", "second"}, base) == exits(0));
    CHECK(server.count() == 2);
    CHECK(box.run(command, {.env = {{"MINICTK_MIRROR", server.url()}}}) == exits(3, {"pin"}));
    CHECK(box.install({}, {.env = {{"MINICTK_JOBS", "many"}}}) == exits(2, {"MINICTK_JOBS"}));
}

TEST_CASE("--help has examples") {
    const Sandbox box;
    for (const auto& command : {Strings{"--help"}, Strings{"install", "--help"}}) {
        const auto result = box.run(command);
        CHECK(result == exits(0));
        CHECK_THAT(result.out, contains("minictk install 13"));
    }
}

TEST_CASE("hostile text in a manifest stays text") {
    MockRelease release;
    auto& build = release.add("cuda_cudart");
    build.claimed_path = build.path();
    Sandbox box;
    box.publish(release);
    SECTION("as a version") {
        build.version = hostile;
    }
    SECTION("as a path") {
        build.claimed_path = hostile;
    }
    SECTION("as a hash") {
        build.claimed_sha256 = hostile;
    }
    SECTION("as the name of a component") {
        release.add(hostile).claimed_path = "x";
    }
    put_file(box.source() / release.manifest_name(), release.manifest());

    const Strings source{"13.0.2", "--base-url", text(box.source())};
    for (const auto& command :
         {Strings{"components"}, Strings{"components", "--json"}, Strings{"install", "--dry-run"},
          Strings{"install", "--verbose", "-c", "all"}, Strings{"install", "--json"}}) {
        const auto result = box.run(command + source);
        CHECK_FALSE((result.out + result.err).empty());
        check_harmless(result);
    }
    check_harmless(box.run({"list"}));
}

TEST_CASE("hostile text in an archive or from a server stays text") {
    MockRelease release;
    auto& build = release.add("cuda_cudart");
    build.format = Format::tar;
    Sandbox box;
    Server server(box.source());
    int code = 3;
    SECTION("a name with control characters") {
        build.files.file(hostile);
    }
    SECTION("a printable name that is refused") {
        build.files.file("../##[error]x");
    }
    SECTION("a link that is left out") {
        build.files.link("away", "/##[error]x");
        code = 0;
    }
    SECTION("a header") {
        server.always("archive", {.headers = {"Content-Encoding: \x1b[31m##[error]x"}, .body = "short"});
    }
    SECTION("a redirect") {
        server.always("archive", Reply::redirect("/\x1b[31m##[error]x"));
        code = 4;
    }
    box.publish(release);
    const auto result = box.install({"--base-url", server.url(), "--retries", "0", "--verbose"});
    CHECK(result == exits(code));
    check_harmless(result);
}

}  // namespace minictk::test
