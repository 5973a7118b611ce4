#include "support/all.hpp"
#include "text/text.hpp"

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
        {"cublas64_12.dll thrust/sort.h", "cuda_cccl libcublas"},
        {"clang", "cuda_nvcc libcurand"},
        {"torch", "cuda_nvcc libcublas libcusolver libcusparse"},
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

}  // namespace minictk::test
