#include "base/text/text.hpp"
#include "support/all.hpp"

namespace minictk::test {
namespace {

/// A prefix that holds cuBLAS, which a refused run must leave as it is.
struct Installed {
    Installed() {
        release.add("libcublas");
        release.add("cuda_cudart");
        box.publish(release);
        REQUIRE(box.install({"-c", "cublas", "--no-deps"}) == exits(0));
    }

    void check_refused(const Strings& command, const Ending& ending) const {
        const auto before = snapshot(box.work());
        const auto result = box.run(command);
        CHECK(result == ending);
        CHECK(result.out.empty());
        CHECK(snapshot(box.work()) == before);
    }
    [[nodiscard]] Strings install(const Strings& flags = {}, const std::string& version = "13.0.2") const {
        return Strings{"install", version, "--base-url", server.url()} + flags;
    }

    MockRelease release;
    Sandbox box;
    Server server{box.source()};
};

}  // namespace

TEST_CASE_METHOD(Installed, "an archive with a wrong hash is exit 3, with the URL and both hashes") {
    auto& build = release.build("cuda_cudart");
    build.claimed_sha256 = sha256_hex("other");
    box.publish(release);
    const auto refusal = exits(3, {build.path(), sha256_hex("other"), sha256_hex(build.bytes())});
    check_refused(install(), refusal);
    check_refused(install({"-p", "new/prefix"}), refusal);
    check_refused(install({"--mode", "add"}), refusal);
}

TEST_CASE_METHOD(Installed, "an archive with a wrong size is exit 3, with both sizes") {
    auto& build = release.build("cuda_cudart");
    const auto size = build.bytes().size();
    build.claimed_size = GENERATE_COPY(size - 1, size + 1);
    box.publish(release);
    const auto refusal =
        exits(3, {"size", "cuda_cudart", std::to_string(size), std::to_string(*build.claimed_size)});
    check_refused(install(), refusal);
    check_refused(box.install_command(), refusal);
}

TEST_CASE_METHOD(Installed, "an archive that the source lacks is exit 4, with its URL") {
    server.always("cuda_cudart", {.status = 404});
    check_refused(install(), exits(4, {"404", server.url() + "/" + release.build("cuda_cudart").path()}));
}

TEST_CASE_METHOD(Installed, "an HTML page in place of a manifest is called that") {
    server.always("redistrib", {.body = "\n<!DOCTYPE html>\n<html><body>Please sign in</body></html>"});
    check_refused(install(), exits(4, {"HTML", server.url() + "/redistrib_13.0.2.json"}));
    check_refused({"install", "13.0.2", "--mirror", server.url()}, exits(3, {"HTML"}));
}

TEST_CASE_METHOD(Installed, "a manifest of the wrong shape is refused by name") {
    const auto good = release.manifest();
    const auto size = '"' + std::to_string(release.build("cuda_cudart").bytes().size()) + '"';
    for (const auto& bad :
         {std::string(), good.substr(0, good.size() / 2), good + "{}", std::string("[]"), std::string("{}"),
          replace_all(good, "\"sha256\"", "\"md5\""), replace_all(good, size, "-1"),
          replace_all(good, size, "1.5"), replace_all(good, "\"libcublas\"", "\"cuda_cudart\"")}) {
        CAPTURE(bad);
        server.always("redistrib", {.body = bad});
        check_refused(install(), exits(1, {"error", "redistrib_13.0.2.json"}));
    }
}

TEST_CASE_METHOD(Installed, "a misspelt component is exit 2, with a suggestion") {
    check_refused(install({"-c", "cudart,cuda_nvc"}), exits(2, {"cuda_nvc'", "cuda_nvcc"}));
    check_refused(install({"-c", "cublass"}), exits(2, {"cublass", "cublas'"}));
    check_refused(install({"-c", "release_label"}), exits(2, {"release_label"}));
    check_refused(install({"-c", "cudnn"}), exits(2, {"--with"}));
    check_refused(install({"-c", " , "}), exits(2, {"empty"}));
}

TEST_CASE_METHOD(Installed, "an unknown platform is exit 2, with the known ones") {
    check_refused(install({"--host-platform", "osx-64"}), exits(2, {"osx-64", "linux-64", "win-64"}));
    check_refused(install({"--host-platform", "linux-ppc64le"}),
                  exits(2, {"linux-ppc64le", std::string(native_platform().name)}));
}

TEST_CASE_METHOD(Installed, "a version that cannot be installed says why") {
    check_refused(install({}, "13"), exits(2, {"YAML", "13.x"}));
    check_refused(install({}, "11.2.2"), exits(2, {"11.4.2"}));
    check_refused(install({}, "12.7"), exits(2, {"12.6.3", "12.8.0"}));
    for (const auto* version : {"thirteen", "", "13.0.2/../../x", "13..2"})
        check_refused(install({}, version), exits(2, {"version"}));
    CHECK(server.count() == 0);
    check_refused(install({}, "12.7.0"), exits(4, {"404", "redistrib_12.7.0.json", "12.6.3", "12.8.0"}));
}

TEST_CASE_METHOD(Installed, "wrong usage is exit 2") {
    for (const auto& flags : std::vector<Strings>{{"--mode", "merge"},
                                                  {"--jobs", "-1"},
                                                  {"--jobs", "x"},
                                                  {"--retries", "-1"},
                                                  {"--frobnicate"},
                                                  {"--prefix", ""},
                                                  {"nvcc"},
                                                  {"--cache-form", "zip"}}) {
        check_refused(install(flags), exits(2));
    }
    check_refused({"install", "--offline"}, exits(2));
    check_refused({"instal", "13.0.2", "--offline"}, exits(2, {"instal"}));
    check_refused({"install", "13.0.2", "--base-url", "ftp://127.0.0.1:" + std::to_string(server.port())},
                  exits(2, {"ftp"}));
}

TEST_CASE_METHOD(Installed, "a prefix that holds someone else's files is refused before any download") {
    put_file(box.prefix() / "include" / "notes.txt", "mine");
    put_file(box.work() / "project" / "main.cu", "mine");
    check_refused(install(), exits(1, {"notes.txt", "--force"}));
    check_refused(install({"-p", "project"}), exits(1, {"main.cu", "--force"}));
    check_refused(install({"-p", "project/main.cu"}), exits(1, {"main.cu"}));
    CHECK(server.count("archive") == 0);

    CHECK(box.run(install({"--force"})) == exits(0));
    CHECK(names_in(box.prefix() / "include") == Strings{"cuda_cudart.h"});
}

TEST_CASE_METHOD(Installed, "a relative_path cannot lead off the source") {
    const Server other(box.source());
    auto& build = release.build("cuda_cudart");
    put_file(box.source() / "outside.tar.xz", build.bytes());
    const auto outside = text(box.source() / "outside.tar.xz");

    // A percent sign is only part of a name, which the source does not have.
    constexpr int faulty_manifest = 1;
    constexpr int unsafe = 3;
    constexpr int not_found = 4;
    for (const auto& [path, exit_code] :
         std::vector<std::pair<std::string, int>>{{"../outside.tar.xz", unsafe},
                                                  {"a/../../outside.tar.xz", unsafe},
                                                  {"..\\outside.tar.xz", unsafe},
                                                  {"/outside.tar.xz", unsafe},
                                                  {outside, unsafe},
                                                  {"%2e%2e/outside.tar.xz", not_found},
                                                  {"..%2foutside.tar.xz", not_found},
                                                  {"file://" + outside, unsafe},
                                                  {other.url() + "/outside.tar.xz", unsafe},
                                                  {other.url().substr(5) + "/outside.tar.xz", unsafe},
                                                  {"", faulty_manifest}}) {
        CAPTURE(path);
        build.claimed_path = path;
        release.publish(box.source() / "inner");
        for (const auto& source : {server.url() + "/inner", text(box.source() / "inner")}) {
            CHECK(box.install({"--base-url", source, "--retries", "0"}) ==
                  exits(exit_code, {exit_code == not_found ? "outside.tar.xz" : "path"}));
        }
    }
    CHECK(box.installed() == Strings{"libcublas"});
    CHECK(other.count() == 0);
    for (const auto& request : server.requests()) {
        CAPTURE(request.target);
        CHECK((request.path.starts_with("/inner/") && request.path.find("/../") == std::string::npos));
    }
}

}  // namespace minictk::test
