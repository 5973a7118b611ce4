#include "base/text/text.hpp"
#include "support/all.hpp"

namespace minictk::test {
namespace {

struct Names {
    Names() {
        auto release = MockRelease::toolkit("12.4.1", {"linux-x86_64", "linux-sbsa", "windows-x86_64"});
        for (const auto* name : {"cuda_nvml_dev", "libcurand", "nsight_compute"})
            release.add(name, "linux-x86_64");
        box.publish(release);
    }

    [[nodiscard]] Result plan(const std::string& list, const std::string& platform = "linux-64") const {
        return box.install({"--dry-run", "--json", "--no-deps", "--host-platform", platform, "-c", list});
    }

    Sandbox box;
};

}  // namespace

TEST_CASE_METHOD(Names, "components may be named as packages and files are") {
    const std::map<std::string, std::string> meanings{
        {"cuda-nvcc-12-4 libcublas-dev-12-4", "cuda_nvcc libcublas"},
        {"libcublas-devel-12-4.x86_64", "libcublas"},
        {"nvidia::cuda-cudart-dev=12.4.* cuda-nvcc_linux-64", "cuda_cudart cuda_nvcc"},
        {"nvidia-cublas-cu12 nvidia-cuda-runtime-cu12 nvidia-cuda-nvrtc-cu12",
         "cuda_cudart cuda_nvrtc libcublas"},
        {R"(["nvcc", "cublas_dev"])", "cuda_nvcc libcublas"},
        {"cuda-compiler", "cuda_cccl cuda_cudart cuda_nvcc"},
        {"cuda-runtime-12-4",
         "cuda_cudart cuda_nvrtc libcublas libcufile libcurand libcusolver libcusparse libnvfatbin "
         "libnvjitlink"},
        {"nvml.h libcublasLt.so.12 ncu", "cuda_nvml_dev libcublas nsight_compute"},
        {"-lcublas thrust/sort.h", "cuda_cccl libcublas"},
        {"clang", "cuda_nvcc libcurand"},
        {"torch", "cuda_nvcc cuda_nvrtc libcublas libcurand libcusolver libcusparse"},
    };
    for (const auto& [list, meaning] : meanings) {
        CAPTURE(list);
        CHECK(component_names(plan(list)) == split(meaning, " "));
    }
}

TEST_CASE_METHOD(Names, "a version in a name must agree with the request") {
    for (const std::string name :
         {"cuda-nvcc-12-6", "nvidia-cublas-cu11", "libcublas.so.11", "cuda-cudart=11.8"})
        CHECK(plan(name) == exits(2, {name}));
}

TEST_CASE_METHOD(Names, "an unknown name gets a suggestion only if one is near") {
    CHECK(plan("cublsa") == exits(2, {"did you mean 'libcublas'"}));
    CHECK(plan("cudnn.h") == exits(2, {"--with cudnn="}));
    for (const std::string name : {"gcc", "zlib.h", "xyz"}) {
        const auto result = plan(name);
        CHECK(result == exits(2, {name, "minictk components"}));
        CHECK_THAT(result.err, !contains("did you mean"));
    }
}

TEST_CASE_METHOD(Names, "platforms may be named as Docker and uname do") {
    CHECK(plan("nvcc", "linux/arm64").out == plan("nvcc", "linux-aarch64").out);
    CHECK(plan("nvcc", "linux/arm64").out != plan("nvcc", "linux/amd64").out);
    CHECK(plan("nvcc", "windows/amd64").out == plan("nvcc", "win-64").out);
    CHECK(plan("nvcc", "x86_64").out == plan("nvcc", sys::on_windows ? "win-64" : "linux-64").out);
    CHECK(plan("nvcc", "darwin/arm64") == exits(2, {"darwin/arm64", "linux-64"}));
}

TEST_CASE_METHOD(Names, "a version in apt's or pip's spelling gets the right one as its hint") {
    for (const std::string version : {"12-4", "cu124"})
        CHECK(box.run({"install", version, "--base-url", text(box.source())}) == exits(2, {version, "12.4"}));
}

TEST_CASE_METHOD(Names, "a source folder that is missing is called that") {
    CHECK(box.install({"--base-url", text(box / "typo")}) == exits(4, {"typo", "does not exist"}));
}

namespace {

struct NamedFiles {
    NamedFiles() {
        release.add("cuda_nvrtc", "linux-x86_64")
            .files.file("lib/libnvrtc.so.12")
            .file("lib/libnvrtc-builtins.so.12.4");
        release.add("cuda_nvcc", "linux-x86_64")
            .files.file("bin/ptxas")
            .file("bin/nvcc")
            .file("include/crt/host_defines.h");
        release.add("cuda_cudart", "linux-x86_64")
            .files.file("include/cuda_fp16.h")
            .file("include/cuda_fp16.hpp")
            .file("include/cudaGL.h")
            .file("lib/stubs/libcuda.so");
        release.add("libcublas", "linux-x86_64")
            .files.file("lib/libcublas.so.12")
            .file("lib/libcublas_static.a")
            .file("lib/libcublasLt_static.a");
        box.publish(release);
    }
    Result run(const Strings& arguments) const {
        return box.run(arguments + Strings{"--base-url", text(box.source())});
    }
    [[nodiscard]] bool has(const std::string& path) const { return present(box.prefix() / path); }

    Sandbox box;
    MockRelease release{"12.4.1"};
    Strings install{"install", "12.4.1", "--host-platform", "linux-64"};
};

}  // namespace

TEST_CASE_METHOD(NamedFiles,
                 "a named file is kept whatever --files says, and all that is stored knows of it") {
    const Strings choice{"12.4.1", "--host-platform",        "linux-64", "--files", "runtime",
                         "-c",     "nvrtc,cuda_fp16.h,ptxas"};
    REQUIRE(run(Strings{"lock"} + choice) == exits(0));
    REQUIRE(run({"mirror", "--pack", "-o", text(box / "copy")}) == exits(0));
    const Strings locked{"install",          "--host-platform", "linux-64", "--base-url",
                         text(box / "copy"), "--no-cache",      "-p",       "locked"};
    REQUIRE(box.run(locked) == exits(0, {"packed"}));
    // The cache's entries lack those files at first.
    REQUIRE(run(install + Strings{"--files", "runtime", "-c", "cudart,nvrtc", "--cache-form", "trimmed"}) ==
            exits(0));
    REQUIRE(run(Strings{"install"} + choice) == exits(0));
    CHECK(snapshot(box.prefix()).files() == snapshot(box.work() / "locked").files());
    for (const auto* path :
         {"bin/ptxas", "include/cuda_fp16.h", "include/cuda_fp16.hpp", "include/crt/host_defines.h"})
        CHECK(has(path));
    for (const auto* path : {"bin/nvcc", "include/cudaGL.h", "lib64/stubs"}) CHECK_FALSE(has(path));
    CHECK(run(Strings{"cache-key"} + choice).out !=
          run(Strings{"cache-key"} + choice + Strings{"-c", "cudaGL.h"}).out);
    CHECK(run({"cache-key", "12.4.1", "--host-platform", "linux-64", "-c", "cudaGL.h"}).out ==
          run({"cache-key", "12.4.1", "--host-platform", "linux-64", "-c", "cudart"}).out);

    std::filesystem::remove(box.prefix() / "bin/ptxas");
    CHECK(run({"verify", "--repair"}) == exits(0));
    REQUIRE(run({"add", "libcuda.so", "crt/host_defines.h"}) == exits(0));
    for (const auto* path : {"bin/ptxas", "include/cuda_fp16.h", "lib64/stubs/libcuda.so"}) CHECK(has(path));
}

TEST_CASE_METHOD(NamedFiles,
                 "add brings a file that the toolkit's set left out, or fails and changes nothing") {
    REQUIRE(run(install + Strings{"-c", "cublas", "--files", "build", "--exclude", "*/cudaGL.h"}) ==
            exits(0));
    REQUIRE(run({"add", "libcublas_static.a"}) == exits(0));
    REQUIRE(run({"add", "cublas"}) == exits(0));
    CHECK((has("lib64/libcublas_static.a") && !has("lib64/libcublasLt_static.a")));
    REQUIRE(run({"add", "libcublas-static"}) == exits(0));
    CHECK(has("lib64/libcublasLt_static.a"));

    const auto before = snapshot(box.prefix());
    CHECK(run({"add", "libnvrtc-builtins.so.12.5"}) == exits(2, {"CUDA 12.5"}));
    CHECK(run({"add", "cuda_fp4.h"}) == exits(2, {"has no cuda_fp4.h", "in CUDA 12.8"}));
    CHECK(run({"add", "cudaGL.h"}) == exits(2, {"excluded"}));
    CHECK(box.run({"remove", "libcublas.so.11"}) == exits(2, {"libcublas 11"}));
    CHECK(snapshot(box.prefix()) == before);
}

TEST_CASE_METHOD(NamedFiles, "the hint for another product's file can be followed") {
    MockRelease cudnn("8.9.7.29", "cudnn");
    cudnn.add("cudnn", "linux-x86_64", "cuda12").files.file("lib/libcudnn.so.8");
    box.publish(cudnn);
    CHECK(run(install + Strings{"-c", "libcudnn.so.8"}) == exits(2, {"use --with cudnn=8.x"}));
    CHECK(run(install + Strings{"-c", "libcudnn.so.8", "--with", "cudnn=8.x"}) == exits(0));
    CHECK(has("lib64/libcudnn.so.8"));
}

TEST_CASE("init writes no file that run would refuse") {
    const Sandbox box;
    for (const auto& [arguments, phrase] : std::map<Strings, std::string>{
             {{"12.4.131"}, "12.4.1"},
             {{"12.4.7"}, "not pinned"},
             {{"12.8", "-c", "cuda-nvcc-12-4"}, "is for CUDA 12.4"},
             {{"12.8.1", "-c", sys::on_windows ? "cublas64_11.dll" : "libcublas.so.11"}, "CUDA 11.8"},
             {{"12.8", "-c", "cudnn.h"}, "--with"},
             {{"12.8", "--with", "cudnn=9.x", "-c", "cublsa"}, "libcublas"},
             {{"12.8", "--target-platform", "linux-ppc64le"}, "cannot build"}})
        CHECK(box.run(Strings{"init"} + arguments) == exits(2, {phrase}));
    CHECK(names_in(box.work()).empty());
    REQUIRE(box.run({"init", "12.8", "-c", "- cuda-toolkit[nvcc, cublas] >= 12, <13 # ours"}) == exits(0));
    CHECK_THAT(file_text(box.work() / "minictk.toml"), contains(R"(["cuda-toolkit[nvcc,cublas]>=12,<13"])"));
}

}  // namespace minictk::test
