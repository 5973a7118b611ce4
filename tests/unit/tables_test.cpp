#include <algorithm>

#include "base/sha256.hpp"
#include "model/catalog/catalog.hpp"
#include "model/catalog/compatibility.hpp"
#include "resolve/select.hpp"
#include "spec/releases.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/places.hpp"
#include "toolkit/doctor/test_kernel.hpp"

// What the tables in pins/ say, and that they keep up with the pins.
using namespace minictk;
using namespace minictk::test;

namespace {

using Rows = std::vector<Strings>;

Version version(const std::string& label) {
    return Version::parse(label).value();
}

Machine machine(const std::string& gpus, const std::string& driver = "", const char* platform = "linux-64") {
    return spec::machine_named({gpus}, driver, Platform::named(platform));
}

/// The names in a list, or its refusal.
std::string names_in_list(const std::string& list) try {
    return join(spec::split_names({list}), " ");
} catch (const Error& error) {
    return std::string(error.what()) + "; " + error.remedies().text();
}

}  // namespace

TEST_CASE("every pinned release of CUDA has a row of what it works with") {
    for (const auto& release : spec::pinned_versions(cuda_product, formats::builtin_pins())) {
        CAPTURE(release.label());
        const auto row =
            std::ranges::find(compatibility().series, release.first(2), &Compatibility::Series::cuda);
        REQUIRE(row != compatibility().series.end());
        CHECK(row->linux_driver.has_value());
    }
}

TEST_CASE("the table of versions has all that the pinned manifests at hand say") {
    SKIP_WITHOUT_SHARED();
    std::size_t count = 0;
    for (const auto& release : spec::pinned_versions(cuda_product, formats::builtin_pins())) {
        const auto file = shared_folder() / "manifests/cuda" / formats::Manifest::file_name(release).str();
        if (!present(file)) continue;
        for (const auto& [key, record] : JsonView::parse(file_text(file), "manifest", "").members()) {
            if (!is_among(catalog().identity(key), catalog().toolkit)) continue;
            CAPTURE(release.label(), key, "scripts/draw-tables versions adds it");
            const auto rows = known_versions(catalog().identity(key));
            const auto row =
                std::ranges::find(rows, version(record.string_at("version")), &KnownVersion::version);
            CHECK((row != rows.end() && is_among(release.label(), row->releases)));
            ++count;
        }
    }
    CHECK(count > 1000);
}

TEST_CASE("a GPU is known by the name that nvidia-smi prints, and never guessed") {
    const std::map<std::uint64_t, Strings> rows{
        {30, {"Quadro K4000"}},
        {35, {"Tesla K40m", "Tesla K40c"}},
        {37, {"Tesla K80"}},
        {52,
         {"GeForce GTX 960", "GeForce GTX 970", "GeForce GTX 980 Ti", "Quadro M6000 24GB", "Tesla M40 24GB",
          "Tesla M60"}},
        {60, {"Tesla P100-PCIE-16GB"}},
        {61,
         {"NVIDIA GeForce GTX 1060 6GB", "gtx1080ti", "Tesla P4", "Tesla P40", "TITAN Xp", "Quadro P1000",
          "Quadro P6000"}},
        {70, {"Tesla V100S-PCIE-32GB", "NVIDIA TITAN V"}},
        {72, {"Xavier (nvgpu)"}},
        {75,
         {"Tesla T4", "NVIDIA T4G", "GeForce GTX 1660 SUPER", "GeForce RTX 2070 with Max-Q Design",
          "Quadro RTX 6000", "TITAN RTX"}},
        {80, {"NVIDIA A100-SXM4-40GB", "NVIDIA A100 80GB PCIe", "NVIDIA A30", "NVIDIA A800-SXM4-80GB"}},
        {86,
         {"NVIDIA GeForce RTX 3050 Ti Laptop GPU", "NVIDIA A2", "NVIDIA A10G", "NVIDIA A16", "NVIDIA A40",
          "NVIDIA RTX A2000 12GB", "NVIDIA RTX A6000"}},
        {87, {"Orin (nvgpu)", "Jetson AGX Orin"}},
        {89,
         {"NVIDIA GeForce RTX 4090 D", "NVIDIA L40S", "NVIDIA L4", "NVIDIA L20", "RTX 4000 Ada",
          "NVIDIA RTX 4000 SFF Ada Generation", "NVIDIA RTX 6000 Ada Generation"}},
        {90,
         {"NVIDIA H100 80GB HBM3", "NVIDIA H200 NVL", "NVIDIA GH200 144G HBM3e", "NVIDIA H20",
          "NVIDIA H20-3e", "NVIDIA H800", "NVIDIA H100 80GB HBM3 MIG 1g.10gb"}},
        {100, {"NVIDIA B200", "NVIDIA GB200"}},
        {103, {"NVIDIA B300 SXM6 AC", "NVIDIA GB300"}},
        {110, {"NVIDIA Thor"}},
        {120, {"NVIDIA GeForce RTX 5070 Ti", "NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition"}},
        {121, {"NVIDIA GB10", "DGX Spark"}}};
    for (const auto& [capability, names] : rows) {
        for (const auto& name : names) {
            CAPTURE(name);
            CHECK(machine(name).gpus.at(0).capability == capability);
        }
    }
    for (const char* name : {"GeForce GTX 960M", "Quadro K4200", "Quadro P400", "RTX 4000", "RTX A1000",
                             "A1000", "P1000x", "H1000", "RTX PRO 7000", "NVIDIA"})
        CHECK_THROWS_WITH(machine(name), contains("is not a GPU"));
}

TEST_CASE(
    "a release does not fit a GPU that it miscompiles for, and a driver past the table is called that") {
    for (const auto& row : Rows{{"13.2.0", "RTX 5090", "", "is reported to compile wrong code"},
                                {"13.2.1", "b200", "", "is reported to compile wrong code"},
                                {"13.2.2", "b200", "", ""},
                                {"13.2.1", "h100", "", ""},
                                {"13.5.0", "h100", "620.70.06", ""},
                                {"13.5.0", "h100", "615", "needs a newer driver"},
                                {"13.99.0", "h100", "999", "may need a newer driver: minictk knows only"}}) {
        CAPTURE(row);
        const auto why = resolve::misfit(version(row[0]), machine(row[1], row[2]));
        CHECK((why.starts_with(row[3]) && why.empty() == row[3].empty()));
    }
    CHECK_THAT(resolve::misfit(version("13.5.0"), machine("", "620", "win-64")), contains("may need"));
    try {
        resolve::require_buildable(version("13.2.0"), machine("b200").gpus);
        FAIL("it was accepted");
    } catch (const Error& error) {
        CHECK_THAT(error.remedies().text(), contains("use CUDA 13.2.2"));
    }
}

TEST_CASE("cuDNN fits by the GPU, and by the driver in its builds for CUDA 13 on Linux") {
    for (const auto& row : Rows{{"9.10.2", "12.9.1", "v100", "580", "linux-64", ""},
                                {"9.11.0", "12.9.1", "h100,v100", "580", "linux-64", "it needs 7.5"},
                                {"8.8.0", "11.8.0", "k80", "", "linux-64", "it needs 5.0"},
                                {"9.27.0", "13.0.2", "v100", "535", "linux-64", ""},
                                {"9.25.0", "13.0.2", "", "580", "linux-64", "needs driver 615"},
                                {"9.25.1", "13.0.2", "", "580", "linux-64", ""},
                                {"9.26.0", "13.0.2", "", "610", "linux-64", "needs driver 615"},
                                {"9.26.0", "13.0.2", "", "615", "linux-64", ""},
                                {"9.26.0", "12.9.1", "", "580", "linux-64", ""},
                                {"9.26.0", "13.0.2", "", "580", "win-64", ""}}) {
        CAPTURE(row);
        const auto why = resolve::product_misfit({"cudnn", version(row[0]), {}}, version(row[1]),
                                                 Platform::named(row[4]), machine(row[2], row[3]));
        CHECK_THAT(why, contains(row[5]));
        CHECK(why.empty() == row[5].empty());
    }
}

TEST_CASE("forward compatibility is offered only for data-centre GPUs under an older driver, on Linux") {
    const auto hint = [](const char* gpus, const char* driver, const char* platform = "linux-64") {
        return resolve::forward_compatibility(version("13.0.2"), Platform::named(platform),
                                              machine(gpus, driver))
            .text();
    };
    for (const char* gpus : {"a100", "Tesla T4", "9.0"})
        CHECK_THAT(hint(gpus, "535"), contains("cuda-compat-13-0") && contains("13.2.0 or 13.3.0"));
    for (const char* gpus : {"RTX 4090", "a100,RTX 4090", "8.6", "v100", ""})
        CHECK(hint(gpus, "535").empty());
    CHECK(hint("a100", "580").empty());
    CHECK(hint("a100", "535", "win-64").empty());
}

TEST_CASE("a hint names a compiler that the system has, or says that none is known") {
    CHECK(doctor::gcc_install_command("debian 12", 13) == "apt install g++-12");
    CHECK(doctor::gcc_install_command("debian 13", 13) == "apt install g++-13");
    CHECK(doctor::gcc_install_command("rocky 9.4", 12) == "dnf install gcc-toolset-12-gcc-c++");
    CHECK(doctor::gcc_install_command("debian 13", 11).empty());
    CHECK(doctor::gcc_install_command("fedora 44", 13).empty());
    CHECK_THAT(doctor::hint_at_msvc(version("12.1.1")), contains("MSVC 19.39") && contains("17.9"));
    CHECK_THAT(doctor::hint_at_msvc(version("13.2.0")), contains("MSVC 19.59") && contains("2026"));
    CHECK_THAT(doctor::hint_at_msvc(version("11.8.0")), contains("does not know"));
}

TEST_CASE("every target of CMake's FindCUDAToolkit names its component") {
    const std::map<std::string, std::string> rows{
        {"cuda_cudart", "cudart cudart_static cuda_driver toolkit culibos"},
        {"cuda_cupti", "cupti cupti_static nvperf_host nvperf_host_static nvperf_target pcsamplingutil"},
        {"cuda_cuxxfilt", "cufilt"},
        {"cuda_nvcc", "bin2c"},
        {"cuda_nvml_dev", "nvml nvml_static"},
        {"cuda_nvrtc", "nvrtc nvrtc_static nvrtc_builtins nvrtc_builtins_static"},
        {"cuda_nvtx", "nvToolsExt nvtx3 nvtx3_interop"},
        {"cuda_opencl", "OpenCL"},
        {"cuda_sanitizer_api", "sanitizer"},
        {"libcublas", "cublas cublas_static cublasLt cublasLt_static nvblas"},
        {"libcudla", "cudla"},
        {"libcufft", "cufft cufft_static cufft_static_nocallback cufftw cufftw_static"},
        {"libcufile", "cuFile cuFile_static cuFile_rdma cuFile_rdma_static"},
        {"libcurand", "curand curand_static"},
        {"libcusolver", "cusolver cusolver_static"},
        {"libcusparse", "cusparse cusparse_static"},
        {"libnpp",
         "nppc nppial nppicc nppidei nppif nppig nppim nppist nppisu nppitc npps nppc_static npps_static"},
        {"libnvfatbin", "nvfatbin nvfatbin_static"},
        {"libnvjitlink", "nvJitLink nvJitLink_static"},
        {"libnvjpeg", "nvjpeg nvjpeg_static"},
        {"libnvptxcompiler", "nvptxcompiler_static"}};
    for (const auto& [component, targets] : rows) {
        for (const auto& target : split(targets, " ")) {
            CAPTURE(target);
            const auto name = spec::read_name("CUDA::" + target, {}, version("12.8.1"));
            CHECK(name.meanings.front() == component);
            CHECK(name.is_static == (target.find("_static") != std::string::npos));
        }
    }
    for (const char* target : {"CUDA::nvgraph", "CUDA::nppicom_static"})
        CHECK_THROWS_WITH(spec::read_name(target, {}), contains("CUDA 10 and earlier"));
    CHECK_THROWS_WITH(spec::read_name("CUDA::cublaz", {}), contains("unknown component"));
}

TEST_CASE("pip's markers are evaluated for each platform") {
    const std::string windows = "win-64 win-arm64";
    const std::string others = "linux-64 linux-aarch64 linux-ppc64le linux-tegra";
    for (const auto& row :
         Rows{{"sys_platform == 'linux' or sys_platform == 'win32'", ""},
              {"sys_platform != 'darwin'", ""},
              {"platform_system==\"Linux\"", windows},
              {"'linux' not in sys_platform", others},
              {"os_name == 'nt' and python_version >= '3.9'", others},
              {"(platform_machine in 'x86_64 AMD64' or extra == 'a') and os_name != 'nt'", windows},
              {"platform_machine != 'aarch64' or os_name == 'nt'", "linux-aarch64 linux-tegra"},
              {"platform_machine == 'AMD64'", others + " win-arm64"},
              {"os_name == 'nt' or os_name == 'posix' and sys_platform == 'darwin'", others}}) {
        CAPTURE(row);
        const auto names = spec::split_names({"nvidia-cublas>=12 ; " + row[0] + " \\"});
        REQUIRE(names.size() == 1);
        std::set<std::string> skipped;
        for (const auto platform : spec::read_name(names[0], {}).skipped_on) skipped.emplace(platform.name);
        CHECK(join({skipped.begin(), skipped.end()}, " ") == row[1]);
    }
    for (const std::string marker : {"", "os_name", "os_name == 'nt", "(os_name == 'nt'", "os_name = 'nt'",
                                     "os == 'nt'", "os_name not == 'nt'", "os_name == 'nt' or"})
        CHECK_FALSE(spec::platforms_ruled_out(marker).has_value());
    CHECK_FALSE(spec::platforms_ruled_out(std::string(100000, '(')).has_value());
}

TEST_CASE("an error message gives what it misses, or its cause, and is never split into words") {
    for (const auto& row : Rows{
             {"/usr/bin/ld: cannot find -lcurand: No such file or directory\ncollect2: error: ld returned 1 "
              "exit status",
              "-lcurand"},
             {"a.cu:1:10: fatal error: cublas_v2.h: No such file or directory\r\n    1 | #include "
              "<cublas_v2.h>\r\n      |   ^~~~\r\ncompilation terminated.",
              "cublas_v2.h"},
             {"Target \"app\" links to: CUDA::cublas but the target was not found.", "CUDA::cublas"},
             {"Target \"app\" links to:\n\n    CUDA::cufft\n\n  but the target was not found.  Possible "
              "reasons include:",
              "CUDA::cufft"},
             {"Unable to load cuSPARSE. Is it installed?", "cuSPARSE"},
             {"Could NOT find CUDNN (missing: CUDNN_INCLUDE_DIR)", "CUDNN"},
             {"No CMAKE_CUDA_COMPILER could be found.", "nvcc"},
             {"undefined reference to `cublasCreate_v2@libcublas.so.12'", "libcublas.so.12"},
             {"bash: tileiras: command not found", "tileiras"},
             {"-- Could NOT find CUDNN (missing: X)\na.c: fatal error: \x1B[m\x1B[Kcufft.h: No such file",
              "cufft.h"},
             {"ld: warning: libnvJitLink.so.12, needed by /x/libcusparse.so, not found",
              "libnvJitLink.so.12"},
             {"make: *** No rule to make target '/x/libcufft.so', needed by 'app'.  Stop.", "/x/libcufft.so"},
             {"They are set to NOTFOUND.\nCUDA_cufft_LIBRARY (ADVANCED)", "-lcufft"},
             {"ValueError: libcublas.so.*[0-9] not found in the system path", "libcublas.so"},
             {"nvidia-cublas==13.1.0.3 \\\n    --hash=sha256:00 \\\n    --hash=sha256:11",
              "nvidia-cublas==13.1.0.3"},
             {"  \"nvidia-cublas; os_name == 'nt'\",", "nvidia-cublas; os_name == 'nt'"},
             {"a==1; os_name == 'posix' | b==2; os_name == 'nt'",
              "a==1; os_name == 'posix' b==2; os_name == 'nt'"}}) {
        CHECK(names_in_list(row[0]) == row[1]);
    }
    for (const auto& row :
         Rows{{"nvcc fatal   : Unsupported gpu architecture 'compute_120'",
               "compute_120 needs CUDA 12.8 or later"},
              {"nvcc fatal   : Unsupported gpu architecture 'sm_70'", "a CUDA from 11.4 to 12.9"},
              {"nvcc fatal   : Unsupported gpu architecture 'compute_100f'", "CUDA 12.9 or later"},
              {"OSError: CUDA_HOME environment variable is not set", "`minictk run`"},
              {"crt/host_config.h:143:2: error: #error -- unsupported GNU version!", "`minictk doctor`"},
              {"a.cpp: fatal error: boost/asio.hpp: No such file or directory",
               "names boost/asio.hpp, which minictk does not know"},
              {"cuda_fp16.h(12): error: identifier \"x\" is undefined", "names no CUDA file"},
              {"ptxas error   : Entry function uses too much shared data", "names no CUDA file"},
              {"-- Unable to find cublas_v2.h in either\nnvcc fatal : Unsupported gpu architecture 'sm_70'",
               "to 12.9"},
              {"nvcc fatal : Unsupported gpu architecture 'compute_86'", "from an older nvcc"},
              {"Could NOT find CUDAToolkit: Found unsuitable version", "another version"},
              {"version `GLIBC_2.34' not found (required by /x/libcublas.so.12)", "newer system"},
              {"ModuleNotFoundError: No module named 'nvtx'", "Python package"},
              {"error:", "in quotes"},
              {"Segmentation fault (core dumped)", "names no CUDA file"}}) {
        CAPTURE(row);
        CHECK_THAT(names_in_list(row[0]), contains(row[1]));
    }
}

TEST_CASE("a file or package rules out the releases that lack it") {
    for (const auto& row : Rows{{"libcudart.so.12", "11.8.0", "12.0.0", "12.9.2", "13.0.0"},
                                {"nvidia-cublas-cu12", "11.8.0", "12.0.0", "12.9.2", "13.0.0"},
                                {"libcufft.so.12", "12.9.1", "13.0.0", "13.3.1", ""},
                                {"nvToolsExt.h", "", "11.8.0", "12.8.2", "12.9.0"},
                                {"crt/host_config.h", "", "11.8.0", "13.99.0", ""},
                                {"libculibos.a", "", "12.0.0", "13.5.0", ""}}) {
        CAPTURE(row);
        const auto lacks = resolve::lacking_names(spec::parse({.components = {row[0]}}, {}));
        CHECK((lacks(version(row[2])).empty() && lacks(version(row[3])).empty()));
        for (const auto& release : {row[1], row[4]})
            CHECK((release.empty() || !lacks(version(release)).empty()));
    }
}
