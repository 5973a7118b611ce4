#include "base/text/text.hpp"
#include "support/all.hpp"
#include "support/served.hpp"

namespace minictk::test {
namespace {

struct InSourceTree : Served {
    InSourceTree() {
        MockRelease release;
        for (const auto* name : {"cuda_cccl", "cuda_cudart", "cuda_nvcc", "cuda_nvml_dev", "cuda_nvrtc",
                                 "libcublas", "libcufft", "libcurand"})
            release.add(name);
        box.publish(release);
    }

    void put(const std::string& path, const std::string& bytes) const { put_file(box.work() / path, bytes); }
    Result run(const std::string& words) const {
        return box.run(split(words, " "), {.env = {{"MINICTK_BASE_URL", server.url()}}});
    }
    [[nodiscard]] std::string toml() const { return file_text(box.work() / "minictk.toml"); }
    /// The names with that status, from a fresh `init`.
    [[nodiscard]] std::string found(const std::string& status = "added",
                                    const std::string& tree = ".") const {
        const auto result = run("init 13.0.2 --force --json --for " + tree);
        REQUIRE(result == exits(0));
        Strings names;
        for (const auto& one : JsonView::parse(result.out, "init", "").at("found").items()) {
            if (one.string_at("status") == status) names.push_back(one.string_at("name"));
        }
        return join(names, " ");
    }
};

}  // namespace

TEST_CASE_METHOD(InSourceTree, "init writes what a source tree needs, and lists what only its tests need",
                 "[source trees]") {
    put("src/main.cu", "// solves\n#include <cublas_v2.h>\n");
    put("tests/random.cu", "#include <cub/cub.cuh>\n#include <cublas_v2.h>\n#include <curand.h>\n");
    const auto result = run("init 13.0.2 --for .");
    REQUIRE(result == exits(0));
    CHECK(toml() == "cuda = \"13.0.2\"\ncomponents = [\"cuda_nvcc\", \"libcublas\"]\nshared = true\n");
    for (const auto* phrase : {"B  src", "main.cu:2", "random.cu:3", "`minictk add libcurand`"})
        CHECK_THAT(result.out, contains(phrase));
    CHECK(fetched().empty());
    CHECK(run("add libcurand") == exits(0));
}

TEST_CASE_METHOD(InSourceTree, "each build system's way to name a library is read", "[source trees]") {
    const auto [file, text, needs] = GENERATE(table<std::string, std::string, std::string>({
        {"a.CU", "", "cuda_nvcc"},
        {"a.cpp", "  #  include\t\"NVML.h\"\n#include<thrust/sort.h>", "cuda_cccl cuda_nvml_dev"},
        {"a.c", "#include <CL/cl.h>\n#include <rccl/nccl.h>\n#include <gpus/include/cufft.h>\n", "libcufft"},
        {"a.h",
         "// #include <cufft.h>\n/*\n#include <curand.h>\n*/\nauto a = \"/*\";\n#include <nvml.h> // x\n",
         "cuda_nvml_dev"},
        {"CMakeLists.txt", "project(a LANGUAGES CXX CUDA)", "cuda_nvcc"},
        {"CMakeLists.txt", "FIND_PACKAGE (Thrust)\nfind_package(OpenCL)\nmessage(cufft)", "cuda_cccl"},
        {"CMakeLists.txt", "set(L $<$<BOOL:${X}>:CUDA::cublasLt_static> CUDA::nvgraph CUDA::mine)",
         "libcublas"},
        {"CMakeLists.txt", "# CUDA::cufft\n#[=[ ]]\nCUDA::cublas\n]=]\nset(L ${CUDA_curand_LIBRARY})",
         "libcurand"},
        {"cmake/a.cmake", "find_library(\n  FFT\n  NAMES cufft\n)\nset(cublas 1)", "libcufft"},
        {"meson.build",
         "d = dependency('cuda', required: get_option('a'),\n  modules: ['cufft'])\ncurand = 1",
         "cuda_nvcc libcufft"},
        {"meson.build", "d = cc.find_library('nvidia-ml')", "cuda_nvml_dev"},
        {"Makefile", "L = -lm -lineinfo -Wl,-lcufft $(H)/lib64/libcublasLt_static.a # -lcurand",
         "libcublas libcufft"},
        {"make.inc", "L = -lcublas,cufft -l curand", "libcublas libcufft libcurand"},
        {"a.cc", "#include <cuda/include/cufft.h>", "libcufft"},
        {"CMakeLists.txt", "CUDA_ADD_CUFFT_TO_TARGET(a)", "libcufft"},
        {"Makefile.linux", "a:\n\t$(H)/bin/nvcc a.cc", "cuda_nvcc"},
        {"build.rs", "// -lcufft\nprintln!(\"cargo:rustc-link-lib=dylib=nvrtc\");\nlet curand = 1;",
         "cuda_nvrtc"},
        {"Cargo.toml", "[dependencies]\ncublas-sys = \"0.1\"", "libcublas"},
        {"setup.py", "Extension(libraries=[\n'm', 'curand'], name='cufft')", "libcurand"},
    }));
    CAPTURE(file, text);
    put(file, text);
    CHECK(found() == needs);
}

TEST_CASE_METHOD(InSourceTree, "a source gives the same result however it was saved", "[source trees]") {
    const std::string text = "#include <cufft.h>\r\n// a\r\n#include <nvml.h>\r\n";
    const Strings forms{text, "\xEF\xBB\xBF" + text, encode_text(text, "\xFF\xFE"),
                        encode_text(text, "\xFE\xFF"), text + "// caf\xE9\r\n"};
    put("a.cpp", forms.at(GENERATE(0U, 1U, 2U, 3U, 4U)));
    const auto result = run("init 13.0.2 --for .");
    CHECK_THAT(result.out, contains("a.cpp:1"));
    CHECK_THAT(result.out, contains("a.cpp:3"));
}

TEST_CASE_METHOD(InSourceTree, "build folders and a tree's own headers do not count", "[source trees]") {
    put("a.cpp", "#include \"cufft.h\"\n#include <cuda/mine.h>\n#include <nvml.h>\n");
    put("compat/cufft.h", "");
    put("include/cuda/mine.h", "");
    put("tests/mocks/nvml.h", "");
    put("wrappers/nvrtc.h", "#include <nvrtc.h>\n");
    for (const std::string folder : {"build", ".cache", "out", "env", "toolkit"})
        put(folder + "/deep/a.cu", "#include <cublas_v2.h>\n");
    for (const auto* mark : {"out/CMakeCache.txt", "env/pyvenv.cfg", "toolkit/.minictk/receipt.json"})
        put(mark, "");
    CHECK(found() == "cuda_nvml_dev cuda_nvrtc");
}

TEST_CASE_METHOD(InSourceTree, "the path below the named folder tells samples from the rest",
                 "[source trees]") {
    put("sample.cu", "#include <nvml.h>\n");
    put("fft_test.cpp", "#include <cufft.h>\n");
    put("Samples/blas/main.c", "#include <cublas_v2.h>\n");
    CHECK(found() == "cuda_nvcc cuda_nvml_dev");
    CHECK(found("extra") == "libcublas libcufft");
    CHECK(found("added", "Samples/blas") == "libcublas");
}

TEST_CASE_METHOD(InSourceTree, "binary and huge files cost a note", "[source trees]") {
    put("a.cpp", "#include <cufft.h>\n/* never closed");
    put("binary.h", std::string("\0\1\2", 3));
    put("huge.h", std::string(limits::source_bytes + 1, ' '));
    CHECK(run("init 13.0.2 --for .") == exits(0, {"skipping 2 files", "binary.h", "16 MiB"}));
    CHECK_THAT(toml(), contains("[\"libcufft\"]"));
}

TEST_CASE_METHOD(InSourceTree, "add --for adds what is new, and then changes nothing", "[source trees]") {
    put("a.cu", "#include <cub/cub.cuh>\n#include <cufft.h>\n");
    CHECK(run("add --for .") == exits(2, {"no project", "init VERSION --for"}));
    put("minictk.toml", "cuda = \"13.0.2\" # ours\ncomponents = [\"nvcc\"]\n");
    REQUIRE(run("add --for .") == exits(0));
    const std::string edited = "cuda = \"13.0.2\" # ours\ncomponents = [\"nvcc\", \"libcufft\"]\n";
    CHECK(toml() == edited);
    CHECK(is_among("libcufft", box.installed()));
    CHECK_THAT(run("add --for .").out, contains("Nothing to add"));
    CHECK(JsonView::parse(run("add --for . --json").out, "add", "").at("found").items().size() == 3);
    CHECK(run("add --for a.cu") == exits(2, {"not a source tree"}));
    CHECK(toml() == edited);
}

TEST_CASE_METHOD(InSourceTree, "a product gets a release that fits, or is left out", "[source trees]") {
    for (const auto& [version, variant] : {std::pair("9.13.0", "cuda13"), {"9.14.0", "cuda12"}}) {
        MockRelease cudnn(version, "cudnn");
        cudnn.add("cudnn", native_key(), variant);
        box.publish(cudnn);
    }
    put("a.cu", "#include <cudnn.h>\n#include <nccl.h>\n");
    CHECK(run("init 13.0.2 --for .") == exits(0, {"leaving out nccl"}));
    CHECK_THAT(toml(), contains("with = [\"cudnn=latest\"]"));
    CHECK_THAT(run("install --dry-run").out, contains("9.13.0"));
    REQUIRE(run("init 13.0.2 --for . --force --with cudnn=9.13.0") == exits(0));
    CHECK_THAT(toml(), contains("with = [\"cudnn=9.13.0\"]"));
    box.publish(MockRelease::toolkit("11.8.0"));
    CHECK(run("init 13.0.2,11.8.0 --for . --force") == exits(0, {"leaving out cudnn"}));
}

TEST_CASE_METHOD(InSourceTree, "a component that the release lacks does not break the project",
                 "[source trees]") {
    put("a.c", "#include <cudla.h>\n");
    CHECK_THAT(run("init 13.0.2 --for .").out, contains("not in the selected release"));
    CHECK(run("install") == exits(0, {"skipping libcudla"}));
}

TEST_CASE_METHOD(InSourceTree, "init needs no source, but does need a version", "[source trees]") {
    put("a.cu", "");
    CHECK(run("init --for .") == exits(2, {"no CUDA version"}));
    CHECK(run("init 12.8 --for .") == exits(0, {"sizes are not known"}));
    CHECK_THAT(toml(), contains("[\"cuda_nvcc\"]"));
}

TEST_CASE_METHOD(InSourceTree, "other commands point at init and add for a source tree", "[source trees]") {
    put("src/a.cu", "");
    for (const auto* words : {"install --for .", "run --for . true"})
        CHECK(run(words) == exits(2, {"is a source tree", "add --for"}));
}

}  // namespace minictk::test
