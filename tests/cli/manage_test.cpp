#include "base/sys/folder.hpp"
#include "base/text/text.hpp"
#include "support/all.hpp"
#include "support/served.hpp"

namespace minictk::test {
namespace {

/// A prefix in which CUPTI's `share/contested` has won over NVRTC's.
struct Managed : Served {
    Managed() {
        release.build("cuda_cupti").files.file("share/contested", "CUPTI's").file("share/agreed", "same");
        release.build("cuda_nvrtc").files.file("share/contested", "NVRTC's").file("share/agreed", "same");
        box.publish(release);
        REQUIRE(install({"-c", "all", "--no-cache"}) == exits(0, {"share/contested"}));
        server.reset();
    }

    MockRelease release = small_release();
    Strings all{"cuda_cupti", "cuda_nvrtc", "libcublas"};
    Path prefix = box.prefix();
};

}  // namespace

TEST_CASE_METHOD(Managed, "list shows each component's origin and size", "[manage]") {
    box.publish(small_release("13.1.0"));
    REQUIRE(install({"-c", "nvrtc", "--mode", "add"}, "13.1.0") == exits(0));
    const auto table = box.run({"list"}).out;
    CHECK(lines_with(table, "cuda 13.0.2") == 2);
    CHECK(lines_with(table, "cuda 13.1.0") == 1);

    const auto result = box.run({"list", "--json"});
    CHECK(component_names(result) == all);
    const auto cublas = json(result).at("components").items().at(2);
    CHECK(cublas.at("sha256").string() == sha256_hex(release.build("libcublas").bytes()));
    CHECK(cublas.at("manifest_sha256").string() == release.manifest_sha256());
    std::uint64_t size = 0;
    for (const auto* path :
         {"include/libcublas.h", "licenses/libcublas/LICENSE", "share/libcublas/13.0.2.txt"})
        size += std::filesystem::file_size(prefix / path);
    CHECK(cublas.at("installed_size").count() == size);
}

TEST_CASE("commands on a prefix that is no toolkit say so and make nothing", "[manage]") {
    const Sandbox box;
    if (GENERATE(true, false)) put_file(box.prefix() / "notes.txt", "mine");
    const auto before = snapshot(box.root());
    for (const auto& command : std::vector<Strings>{{"list"},
                                                    {"verify"},
                                                    {"remove", "nvcc"},
                                                    {"owner", "x"},
                                                    {"env"},
                                                    {"sbom"},
                                                    {"run", "--", "nvcc"}}) {
        CHECK(box.run(command) == exits(1, {text(box.prefix()), "minictk install"}));
    }
    CHECK(snapshot(box.root()) == before);
}

TEST_CASE_METHOD(Managed, "verify names each changed or missing file and repair mends them", "[manage]") {
    put_file(prefix / "notes.txt", "mine");
    const auto whole = snapshot(box.work());
    CHECK(box.run({"verify"}) == exits(0));
    flip_byte(prefix / "include/libcublas.h");
    flip_byte(prefix / "version.json");
    REQUIRE(sys::remove_tree(prefix / "share/cuda_nvrtc"));
    const auto damaged = snapshot(box.work());

    const auto result = box.run({"verify"});
    CHECK(result == exits(3, {"--repair"}));
    CHECK(result.out ==
          "changed: include/libcublas.h\nmissing: share/cuda_nvrtc/13.0.2.txt\nchanged: version.json\n");
    server.always("libcublas", {.status = 404});
    CHECK(box.run(served({"verify", "--repair", "--no-cache"})) == exits(4));
    CHECK(snapshot(box.work()) == damaged);
    server.reset();

    CHECK(box.run(served({"verify", "--repair"})) == exits(0));
    CHECK(server.count("redistrib_") == 0);
    CHECK(fetched() == Strings{"cuda_nvrtc", "libcublas"});
    CHECK(snapshot(box.work()) == whole);
}

TEST_CASE_METHOD(Managed, "repair restores the loss of any one file", "[manage]") {
    REQUIRE(install({"-c", "all", "--exclude", "share/libcublas/*"}) == exits(0));
    const auto whole = snapshot(prefix);
    for (const auto& path : whole.without(".minictk/lock").without(".minictk/receipt.json").files()) {
        CAPTURE(path);
        std::filesystem::remove(prefix / path);
        CHECK(box.run({"verify"}) == exits(3, {path}));
        REQUIRE(box.run(served({"verify", "--repair", "--offline"})) == exits(0));
        REQUIRE(snapshot(prefix) == whole);
    }
}

TEST_CASE_METHOD(Managed, "repair takes no archive but the receipt's", "[manage]") {
    flip_byte(prefix / "include/libcublas.h");
    const auto before = snapshot(box.work());
    release.build("libcublas").files.file("republished");
    box.publish(release);
    CHECK(box.run(served({"verify", "--repair"})) == exits(3, {"libcublas"}));
    CHECK(snapshot(box.work()) == before);
}

TEST_CASE_METHOD(Managed, "a collision's loser returns when the winner gives up the path", "[manage]") {
    REQUIRE(file_text(prefix / "share/contested") == "CUPTI's");
    SECTION("by being removed") {
        REQUIRE(box.run({"remove", "cupti"}) == exits(0));
    }
    SECTION("by an upgrade") {
        box.publish(small_release("13.1.0"));
        REQUIRE(install({"-c", "cupti", "--mode", "add"}, "13.1.0") == exits(0));
    }
    CHECK(server.count("cuda_nvrtc") == 0);
    CHECK(file_text(prefix / "share/contested") == "NVRTC's");
    CHECK(file_text(prefix / "share/agreed") == "same");
    CHECK(box.run({"owner", "share/contested"}).out == "cuda_nvrtc\n");
    CHECK(box.run({"verify"}) == exits(0));
}

TEST_CASE_METHOD(Managed, "remove takes a component's files and no others", "[manage]") {
    put_file(prefix / "share/libcublas/notes.txt", "mine");
    const auto before = snapshot(box.work());
    CHECK(box.run({"remove", "cublas", "cufft"}) == exits(2, {"libcufft", "not installed"}));
    CHECK(box.run({"remove", "cublsa"}) == exits(2, {"cublas"}));
    CHECK(snapshot(box.work()) == before);

    REQUIRE(box.run({"remove", "cublas", "cuda-nvrtc"}) == exits(0));
    CHECK(names_in(prefix / "share/libcublas") == Strings{"notes.txt"});
    CHECK(snapshot(prefix).without("share/libcublas") == fresh({"-c", "cupti"}));
}

TEST_CASE_METHOD(Served, "remove refuses what another component needs", "[manage]") {
    box.publish(MockRelease::toolkit());
    REQUIRE(install({"-c", "cusolver"}) == exits(0));
    const auto before = snapshot(box.work());
    CHECK(box.run({"remove", "cusparse"}) == exits(1, {"libcusparse", "libcusolver", "--force"}));
    CHECK(snapshot(box.work()) == before);
    CHECK(box.run({"remove", "nvjitlink", "--force"}) == exits(0));
    CHECK(box.run({"remove", "cusparse", "cusolver"}) == exits(0));
    CHECK(box.installed() == Strings{"cuda_cccl", "cuda_crt", "cuda_cudart", "cuda_nvrtc", "libcublas"});
}

TEST_CASE_METHOD(Managed, "owner takes a path from the prefix or from here", "[manage]") {
    for (const auto& path :
         Strings{"include/libcublas.h", "cuda_toolkit/include/libcublas.h", "./share/../include/libcublas.h",
                 text(prefix / "include" / "libcublas.h")}) {
        CHECK(box.run({"owner", path}).out == "libcublas\n");
    }
    CHECK(box.run({"owner", "share/contested"}).out == "cuda_cupti\n");
    CHECK(json(box.run({"owner", "share/agreed", "--json"})).at("owners").strings() ==
          Strings{"cuda_cupti", "cuda_nvrtc"});
    put_file(prefix / "notes.txt", "mine");
    CHECK(box.run({"owner", "notes.txt"}) == exits(1, {"notes.txt"}));
}

TEST_CASE_METHOD(Managed, "sbom has each component's hash and licence", "[manage]") {
    const auto result = box.run({"sbom"});
    CHECK(json(result).at("bomFormat").string() == "CycloneDX");
    CHECK(component_names(result) == all);
    for (const auto& component : json(result).at("components").items()) {
        const auto hash = component.at("hashes").items().at(0);
        CHECK(hash.at("alg").string() == "SHA-256");
        CHECK(hash.at("content").string() ==
              sha256_hex(release.build(component.at("name").string()).bytes()));
        CHECK(component.at("version").string() == "13.0.2");
        CHECK(component.at("licenses").items().at(0).at("license").at("name").string() == "CUDA Toolkit");
        CHECK(component.at("cpe").string() == "cpe:2.3:a:nvidia:cuda_toolkit:13.0.2:*:*:*:*:*:*:*");
    }
    std::filesystem::rename(prefix, box / "moved");
    CHECK(box.run({"sbom", "-p", text(box / "moved")}).out == result.out);

    const auto serial = json(result).at("serialNumber").string();
    CHECK(any_glob_matches({"urn:uuid:*-*-8*-*-*"}, serial));
    REQUIRE(box.run({"remove", all.back(), "--force", "-p", text(box / "moved")}) == exits(0));
    CHECK_THAT(box.run({"sbom", "-p", text(box / "moved")}).out,
               contains("serialNumber") && !contains(serial));
}

}  // namespace minictk::test
