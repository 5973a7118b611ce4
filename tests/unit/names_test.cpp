#include "spec/names.hpp"

#include <random>

#include "model/catalog/catalog.hpp"
#include "resolve/components.hpp"
#include "spec/releases.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/places.hpp"

using namespace minictk;
using namespace minictk::test;

namespace {

formats::Manifest real_manifest(const std::string& product, const std::string& text) {
    const auto version = spec::release_version(product, text, formats::builtin_pins());
    return {{product, version},
            file_text(shared_folder() / "manifests" / product / ("redistrib_" + version.label() + ".json")),
            text};
}

/// The components and notes that a request comes to, or its refusal. `request` is a release, and then any of
/// a product, a platform, "runtime" and "deps".
std::string answer(const std::string& request, const std::string& list) try {
    resolve::Query query{.components = spec::parse({.components = {list}}, {}).components, .no_deps = true};
    std::vector<formats::Manifest> manifests;
    for (const auto& word : split(request, " ")) {
        const auto sides = split(word, "=");
        if (word == "deps") query.no_deps = false;
        if (word == "runtime") query.file_set = FileSet::runtime;
        if (Platform::find(word)) query.platform = Platform::named(word);
        if (manifests.empty() || sides.size() == 2)
            manifests.push_back(real_manifest(manifests.empty() ? "cuda" : sides[0], sides.back()));
    }
    const auto [selection, notes] = resolve::components(query, manifests);
    Strings names;
    for (const auto& artifact : selection.artifacts) names.push_back(artifact.name);
    for (const auto& note : notes) names.push_back(note.starts_with("skipping") ? "" : "(" + note + ")");
    return std::string(trim(join(names, " ")));
} catch (const Error& error) {
    return fmt::format("exit {}: {}; {}", static_cast<int>(error.kind()), error.what(),
                       error.remedies().text());
}

struct NameRow {
    std::string request, list, expected;
};

}  // namespace

TEST_CASE("a name gives what it says") {
    SKIP_WITHOUT_SHARED();
    const std::string libraries =
        "cuda_cudart cuda_nvrtc cuda_opencl libcublas libcufft libcufile libcurand libcusolver libcusparse "
        "libnpp libnvfatbin libnvjitlink libnvjpeg";
    std::vector<NameRow> rows{
        {"13.5.0", "nvidia-cuda-cccl==13.3.5.0.6", "cccl"},
        {"13.5.0", "cuobjclient.h libcuobjclient.so.1 ctadvisor", "cuda_ctadvisor libcuobjclient"},
        {"12.8.1", "cuda-toolkit-12-8-config-common cuda-toolkit-config-common nvtx3", "cuda_nvtx"},
        {"12.8.1", "cuda-toolkit[nvcc,cublas]", "cuda_nvcc libcublas"},
        {"12.8.1", "'nvcc' \\\n  cublas && # libnpp", "cuda_nvcc libcublas"},
        {"12.8.1", "\xEF\xBB\xBF- nvcc\r\n- CUBLAS\r\n", "cuda_nvcc libcublas"},
        {"12.8.1", "cuda-tools-12-8",
         "cuda_cupti cuda_gdb cuda_nsight cuda_nvdisasm cuda_nvprof cuda_nvtx cuda_nvvp cuda_sanitizer_api "
         "nsight_compute nsight_systems"},
        {"12.8.1", "cuda-visual-tools-12-8", "cuda_nsight cuda_nvvp nsight_compute nsight_systems"},
        {"12.8.1", "cudatoolkit", libraries},
        {"12.8.1", "libraries", libraries},
        {"12.8.1", "driver-dev visual-tools",
         "cuda_cudart cuda_nsight cuda_nvvp nsight_compute nsight_systems"},
        {"12.8.1", "gds-tools", "libcufile"},
        {"12.8.1", "nvidia-cufft-cu12;", "libcufft"},
        {"12.8.1",
         "nvidia-cublas-cu12==12.8.4.1 ; platform_system == \"Linux\" and platform_machine == \"x86_64\"",
         "libcublas"},
        {"12.8.1 win-64", "nvcc\nnvidia-cublas-cu12; sys_platform == 'linux'", "cuda_nvcc"},
        {"12.8.1",
         "./app: error while loading shared libraries: libcufft.so.11: cannot open shared object file: No "
         "such file or directory",
         "libcufft"},
        {"12.8.1", "k.cu:1:10: fatal error: cublas_v2.h: No such file or directory", "libcublas"},
        {"12.8.1", "/usr/bin/ld: cannot find -lcurand", "libcurand"},
        {"12.8.1", "#include <thrust/sort.h>", "cuda_cccl"},
        {"12.8.1 win-64", "cublas64_12.dll nvrtc64_120_0.dll cuda.lib", "cuda_cudart cuda_nvrtc libcublas"},
        {"12.8.1 cusparselt=0.7.1", "libcusparseLt.so.0", "libcusparse_lt"},
        {"12.8.1 cudnn=9.5.1.17", "libcudnn9-dev-cuda-12=9.5.1.17-1", "cudnn"},
        {"12.8.1", "libculibos.a", "cuda_cudart"},
        {"13.0.2", "libculibos.a", "cuda_culibos"},
        {"11.7.1", "cudaProfiler.h", "cuda_nvprof"},
        {"13.0.2 runtime", "nvrtc,cuda_fp16.h,ptxas", "cuda_cccl cuda_crt cuda_cudart cuda_nvcc cuda_nvrtc"},
        {"13.0.2 runtime deps", "cufft", "cuda_nvrtc libcufft libnvjitlink"},
        {"13.0.2 runtime deps", "cublas", "cuda_nvrtc libcublas"},
        {"12.4.1", "torch", "cuda_nvcc cuda_nvrtc cuda_nvtx libcublas libcurand libcusolver libcusparse"},
        {"13.4.1 deps", "tileiras", "cccl cuda_crt cuda_cudart cuda_nvcc cuda_tileiras libnvvm"},
        {"13.0.2 runtime deps cudnn=9.14.0", "cudnn_jit", "cuda_cudart cuda_nvrtc cudnn_jit"}};
    for (const char* name :
         {"cuda-toolkit[nvcc]", "cuda-toolkit[nvcc]==12.8.1", "cuda-nvcc-12-8-12.8.93-1.x86_64",
          "cuda-nvcc-12-8_12.8.93-1_amd64.deb", "nvcc_12.8", "cuda-nvcc>=12.4", "cuda-nvcc >= 12, <13.0a0",
          "cuda-nvcc=*", "cuda-nvcc 12.8.*", "cuda-nvcc~=12.4", "cuda-nvcc=12.8.93=hcdd1206_1",
          "nvidia/label/cuda-12.8.1::cuda-nvcc", "cuda-nvcc@12.6:12.8", "nvcc: command not found",
          "/usr/local/cuda/bin/ptxas"})
        rows.push_back({"12.8.1", name, "cuda_nvcc"});
    for (const char* name : {"cudaGL.h", "cudaEGL.h", "cuda_egl_interop.h", "math_functions.h",
                             "host_defines.h", "texture_types.h", "sm_61_intrinsics.h", "nvfunctional"})
        rows.push_back({"12.6.3", name, "cuda_cudart"});
    for (const auto& [request, list, expected] : rows) {
        CAPTURE(request, list);
        CHECK(answer(request, list) == expected);
    }
}

TEST_CASE("a name that cannot be given says why not, and a product says what it links") {
    SKIP_WITHOUT_SHARED();
    for (const auto& [request, list, expected] : std::vector<NameRow>{
             {"12.4.1", "libnvrtc-builtins.so.12.5", "comes with CUDA 12.5"},
             {"12.9.1", "libnvToolsExt.so.1", "the last release that is known to have it is CUDA 12.8"},
             {"13.0.2", "nvidia/label/cuda-12.4.0::cuda-nvcc", "is for CUDA 12.4.0"},
             {"13.0.2", "libcublas-devel-12-4-12.4.5.8-1", "comes with CUDA 12.4.1"},
             {"12.8.1 cudnn=9.14.0", "libcudnn.so.8", "--with cudnn=8.x"},
             {"12.8.1 cudnn=9.14.0", "libcudnn9-dev-cuda-12=9.5.1.17-1", "--with cudnn=9.5.1"},
             {"12.8.1", "libcublas.so.9.1", "older than any release"},
             {"12.8.1", "libcudart.so.11.0", "comes with CUDA 11.8"},
             {"12.6.3", "libcublas.so.11", "comes with CUDA 11.8"},
             {"12.6.3 win-64", "cublas64_11.dll", "comes with CUDA 11.8"},
             {"12.8.1", "cublas64_12.dll", "--host-platform win-64"},
             {"12.8.1", "cuda-nvcc>=12.4,<12.8", "comes with CUDA 12.6.3"},
             {"12.8.1", "cublasmp.h", "--with cublasmp="},
             {"12.8.1", "libnvshmem_host.so.3", "--with nvshmem=3.x"},
             {"12.8.1", "cudss.h", "--with cudss="},
             {"12.8.1", "libcufft-cross-sbsa-12-8", "--target-platform linux-aarch64"},
             {"12.8.1", "cuda/12.8", "unknown component"},
             {"12.8.1", "libcublas_typo.so", "unknown component"},
             {"12.8.1", "nvcc[dev]", "unknown component"},
             {"12.8.1", "nvcc; platform_system <> 'Linux'", "unknown component"},
             {"13.5.0", "nvidia-cuda-cccl<13", "comes with CUDA 12.9.1"},
             {"13.0.2", "nvidia-cublas==13.3.0.5", "comes with CUDA 13.2.0"},
             {"13.0.2", "nvidia-cuda-nvrtc==13.2.78",
              "a release of CUDA 13.2, but minictk does not know which"},
             {"13.0.2", "nvidia-cublas==13.3.9.9", "whose component versions minictk does not know (12.8.2"},
             {"12.8.1", "libnccl-devel-2.26.2-1+cuda12.8",
              "from 2.29.2 to 2.32.6; leave the version out of the name, and use --with nccl=2.x"},
             {"13.4.1 win-64", "cudart_cross", "--target-platform win-arm64"},
             {"13.0.2", "cuda-compat-13-0 nvcc", "cuda-compat-13-0 from NVIDIA's own apt"},
             {"13.4.1 linux-aarch64", "cuda-compat", "name cuda_compat_orin"},
             {"12.8.1", "cuda-drivers", "installs no driver"},
             {"12.8.1", "libcuda.so.1", "only stubs"}}) {
        CAPTURE(request, list);
        CHECK_THAT(answer(request, list), contains("exit 2: ") && contains(expected));
    }
    CHECK_THAT(answer("12.9.1 cublasmp=0.6.0", "cudart"),
               contains("links against nccl") && contains("links against nvshmem"));
    CHECK_THAT(answer("12.8.1 cublasmp=0.4.0", "cudart"), contains("links against nvshmem"));
    CHECK_THAT(answer("12.9.1 cublasmp=0.11.0", "cudart"), !contains("links against nvshmem"));
    CHECK_THAT(answer("12.6.3 cusolvermp=0.5.1", "cudart"),
               contains("links against libcal") && contains("cublasmp=0.4.0"));
}

TEST_CASE("a version as people write it is taken, or gets its spelling") {
    const auto meant = [](const std::string& text) -> std::string {
        try {
            return spec::release_version("cuda", text, formats::builtin_pins()).label();
        } catch (const Error& error) {
            return error.kind() == ErrorKind::usage ? error.remedies().text() : "";
        }
    };
    CHECK(meant("12.6-update2") == "12.6.2");
    CHECK(meant("13.1.0-rc1") == "13.1.0-rc1");
    for (const auto& [text, spelling] :
         std::map<std::string, std::string>{{"12.6.85", "12.6.3"},
                                            {"V12.4.131", "12.4.1"},
                                            {"12.6.3-devel-ubuntu24.04", "12.6.3"},
                                            {"12.6 Update 2", "12.6.2"},
                                            {"cuda@12.6", "12.6"},
                                            {"126", "12.6"},
                                            {"12060", "12.6"},
                                            {"12.6.*", "12.6"},
                                            {"cu12", "12.x"},
                                            {"12.6-beta", "12.6"}})
        CHECK(meant(text) == "write it as " + spelling);
}

TEST_CASE("no name with a foreign version or platform is accepted, and each with its own is") {
    SKIP_WITHOUT_SHARED();
    std::mt19937 random(22);  // NOLINT(cert-msc32-c,cert-msc51-cpp): every run tries the same names
    const auto any = [&](const Strings& items) { return items[random() % items.size()]; };
    const Strings releases{"11.8.0", "12.4.1", "12.8.1", "13.0.2"};
    const Strings forms{"NAME-MAJOR-MINOR",
                        "NAME-dev-MAJOR-MINOR=OWN-1",
                        "NAME-devel-MAJOR-MINOR-OWN-1.ARCH",
                        "NAME-MAJOR-MINOR:ARCH",
                        "nvidia-NAME-cuMAJOR==OWN",
                        "NAME=OWN=h1_0",
                        "nvidia/label/cuda-RELEASE::NAME",
                        "NAME_MAJOR.MINOR",
                        "NAME@OWN",
                        "NAME>=OWN,<=OWN",
                        "NAME_linux-ARCH=OWN",
                        "cuda-toolkit[NAME]==RELEASE"};
    for (int round = 0; round < 300; ++round) {
        const auto asked = any(releases);
        const auto named = round % 3 == 0 ? asked : any(releases);
        const auto component =
            any({"cuda_nvcc", "cuda_cudart", "cuda_nvrtc", "libcublas", "libcusparse", "libnpp"});
        const auto form = any(forms);
        const auto arch = any({"x86_64", "x86_64", "aarch64"});
        const auto numbers = split(named, ".");
        auto name = replace_all(form, "NAME", replace_all(component, "_", "-"));
        for (const auto& [word, value] : std::map<std::string, std::string>{
                 {"MAJOR", numbers[0]},
                 {"MINOR", numbers[1]},
                 {"RELEASE", named},
                 {"ARCH", arch},
                 {"OWN", real_manifest("cuda", named).builds(component, {}).front().version}})
            name = replace_all(name, word, value);
        CAPTURE(asked, name);
        const bool is_foreign =
            named != asked || (arch != "x86_64" && form.find("ARCH") != std::string::npos);
        CHECK_THAT(answer(asked, name), contains(is_foreign ? "exit 2: '" + name : component) &&
                                            contains(is_foreign ? "exit 2" : ""));
        if (!is_foreign) CHECK(answer(asked, name) == component);
    }
}

TEST_CASE("every name in the table of files is read as that file, or as its component") {
    for (const auto& line : split(file_text(source_folder() / "pins/files.tsv"), "\r\n")) {
        const auto row = split(line, "\t");
        if (line.starts_with('#')) continue;
        CAPTURE(line);
        const auto text = replace_all(replace_all(row[0], "*", "x.h"), "stubs/", "");
        REQUIRE(spec::split_names({text}) == Strings{text});
        const auto name = spec::read_name(text, {}, Version::parse(row[2] + ".0").value());
        CHECK(is_among(row[1], name.meanings));
        CHECK((name.file.empty() || name.file.ends_with(text)));
    }
}
