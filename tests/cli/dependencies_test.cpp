#include "support/all.hpp"
#include "support/served.hpp"

namespace minictk::test {
namespace {

/// CUDA 12, whose nvcc holds the headers that cudart's include, and NVVM.
struct Cuda12 {
    Cuda12() {
        release.build("cuda_nvcc").files.file("include/crt/host_config.h").file("nvvm/bin/cicc");
        box.publish(release);
    }

    [[nodiscard]] bool has(std::string_view path) const { return present(box.prefix() / path); }
    [[nodiscard]] bool has_compiler() const { return has("bin/nvcc") || has("bin/nvcc.exe"); }
    void unpublish_nvcc() { std::filesystem::remove(box.source() / release.build("cuda_nvcc").path()); }

    MockRelease release = MockRelease::toolkit("12.4.1");
    Sandbox box;
};

}  // namespace

TEST_CASE_METHOD(Cuda12, "before CUDA 13, cudart, crt and nvvm bring their part of nvcc, and no compiler") {
    for (const std::string name : {"cudart", "crt", "nvvm", "cublas"}) {
        CAPTURE(name);
        REQUIRE(box.install({"-c", name}) == exits(0));
        CHECK(has("include/crt/host_config.h") == (name != "nvvm"));
        CHECK(has("nvvm/bin/cicc") == (name == "nvvm"));
        CHECK_FALSE(has_compiler());
        CHECK(box.run({"verify"}) == exits(0));
    }
}

TEST_CASE_METHOD(Cuda12, "adding makes a part grow, and never shrinks a whole component") {
    REQUIRE(box.install({"-c", "cudart"}) == exits(0));
    REQUIRE(box.install({"-c", "nvvm", "--mode", "add"}) == exits(0));
    CHECK((has("include/crt/host_config.h") && has("nvvm/bin/cicc") && !has_compiler()));
    REQUIRE(box.install({"-c", "nvcc", "--mode", "add"}) == exits(0));
    const auto whole = snapshot(box.prefix());
    CHECK(has_compiler());
    REQUIRE(box.install({"-c", "cudart,crt", "--mode", "add"}) == exits(0));
    CHECK(snapshot(box.prefix()) == whole);
}

TEST_CASE_METHOD(Cuda12, "a lock file and a repair keep a part a part") {
    REQUIRE(box.install({"-c", "cudart"}) == exits(0));
    const auto expected = snapshot(box.prefix());
    const Strings source{"--base-url", text(box.source())};
    REQUIRE(box.run(Strings{"lock", "12.4.1", "-c", "cudart"} + source) == exits(0));
    REQUIRE(box.run(Strings{"install", "--lock", "minictk.lock", "-p", "locked"} + source) == exits(0));
    CHECK(snapshot(box.work() / "locked") == expected);
    flip_byte(box.prefix() / "include/crt/host_config.h");
    REQUIRE(box.run(Strings{"verify", "--repair"} + source) == exits(0));
    CHECK(snapshot(box.prefix()) == expected);
}

TEST_CASE_METHOD(Cuda12, "an optional dependency that a mirror lacks is skipped with a note") {
    unpublish_nvcc();
    CHECK(box.install({"-c", "cudart"}) == exits(0, {"skipping", "cuda_nvcc"}));
    CHECK(box.installed() == Strings{"cuda_cudart"});
    CHECK(box.install({"-c", "nvcc"}) == exits(4));
    CHECK(box.run({"mirror", "-o", text(box / "copy"), "12.4.1", "-c", "cudart", "--base-url",
                   text(box.source())}) == exits(0, {"skipping", "cuda_nvcc"}));
}

TEST_CASE_METHOD(Cuda12, "an optional dependency that fails its check is an error all the same") {
    flip_byte(box.source() / release.build("cuda_nvcc").path());
    CHECK(box.install({"-c", "cudart"}) == exits(3, {"cuda_nvcc"}));
}

TEST_CASE_METHOD(Cuda12, "an optional dependency that an offline cache lacks is skipped with a note") {
    Server server(box.source());
    const Strings flags{
        "-c", "cublas", "--base-url", server.url(), "--manifest-sha256", release.manifest_sha256()};
    REQUIRE(box.install(flags + Strings{"--no-deps", "-p", "first"}) == exits(0));
    server.reset();
    CHECK(box.install(flags + Strings{"--offline"}) == exits(0, {"skipping", "cuda_cudart"}));
    CHECK(box.installed() == Strings{"libcublas"});
    CHECK(server.count() == 0);
}

TEST_CASE_METHOD(Cuda12, "an optional dependency gives way to another installer's files") {
    put_file(box.prefix() / "include/cuda_cudart.h", "theirs");
    CHECK(box.install({"-c", "cublas", "--mode", "add"}) == exits(0, {"skipping cuda_cudart"}));
    CHECK(file_text(box.prefix() / "include/cuda_cudart.h") == "theirs");
    CHECK_FALSE(has("include/crt"));
    CHECK(has("include/libcublas.h"));
}

TEST_CASE_METHOD(Cuda12, "optional dependencies never block remove") {
    REQUIRE(box.install({"-c", "cublas"}) == exits(0));
    CHECK(box.run({"remove", "nvcc"}) == exits(0));
    CHECK(box.run({"remove", "cudart"}) == exits(0));
    CHECK(box.run({"remove", "nvrtc"}) == exits(0));
    CHECK(box.installed() == Strings{"cuda_cccl", "libcublas"});
}

}  // namespace minictk::test
