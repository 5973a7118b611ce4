#include "safety/workspace.hpp"

// Versions that are left open: `latest`, `auto`, and patterns such as 9.x.
namespace minictk::test {
namespace {

struct OpenVersions : Workspace {
    OpenVersions() {
        for (const std::string version : {"12.8.1", "13.0.2"}) {
            auto release = MockRelease::toolkit(version);
            release.build("libcublas").files.file("lib/libcublas.so." + version.substr(0, 2));
            release.add("cuda_compat_orin").files.file("compat_orin/libcuda.so.1");
            release.add("cuda_nvtx").files.file("include/nvtx3/nvToolsExt.h");
            box.publish(release);
        }
        for (const auto* version : {"9.10.2", "9.25.1", "9.27.0"}) {
            MockRelease cudnn(version, "cudnn");
            for (const auto* variant : {"cuda12", "cuda13"}) cudnn.add("cudnn", native_key(), variant);
            box.publish(cudnn);
        }
        put_file(box / "a/.keep", "");
    }

    /// Runs on a machine with that GPU, whose driver supports CUDA 13.0.
    Result on(const std::string& gpu, const Strings& arguments) const {
        put_file(box / "bin/nvidia-smi", "#!/bin/sh\ncase $* in *compute_cap*) echo '" + gpu +
                                             "';; *) echo '| CUDA Version: 13.0 |';; esac\n");
        fs::permissions(box / "bin/nvidia-smi", fs::perms::owner_all);
        return run("a", arguments, {.env = {{"PATH", text(box / "bin")}}});
    }
    /// Publishes NCCL's builds under one path. The last one stays there.
    void publish_nccl(const std::string& version, const Strings& cudas) {
        for (const auto& cuda : cudas) {
            MockRelease nccl(version + "-cuda" + cuda, "nccl");
            auto& build = nccl.add("nccl");
            build.version = version;
            build.files.file("lib/libnccl.so.2",
                             cuda + (cuda.starts_with("13") ? sha256_hex("") + sha256_hex(cuda) : ""));
            box.publish(nccl);
        }
    }

    std::string pascal = "GeForce GTX 1080, 6.1";
    std::string hopper = "NVIDIA H100, 9.0";
};

}  // namespace

TEST_CASE_METHOD(OpenVersions, "an open cuDNN is the newest that fits this machine, or the described one",
                 "[fit]") {
    const Strings cudnn{"-c", "cudart", "--with", "cudnn=9.x"};
    CHECK(on(pascal, Strings{"install", "12.8.1"} + cudnn) ==
          exits(0, {"using cudnn 9.10.2", "cudnn 9.11.0 cannot run on GeForce GTX 1080"}));
    CHECK(on("Tesla V100-SXM2-16GB, [N/A]", Strings{"install", "12.8.1"} + cudnn) ==
          exits(0, {"using cudnn 9.10.2"}));
    CHECK(on(pascal, Strings{"install", "12.8.1", "--gpu", "a100"} + cudnn) ==
          exits(0, {"using cudnn 9.27.0"}));
    CHECK(on(hopper, Strings{"install", "auto"} + cudnn) ==
          exits(0, {"using cudnn 9.25.1", "needs driver 615"}));
    CHECK(on(pascal, Strings{"lock", "12.8.1", "-o", "other.lock"} + cudnn) ==
          exits(0, {"using cudnn 9.27.0"}));
    CHECK(on(pascal, {"install", "12.8.1", "-c", "cudart", "--with", "cudnn=9.27"}) == exits(0));
    CHECK_THAT(on(pascal, {"doctor"}).out, contains("cannot run on") && contains("add --with cudnn=9.10.2"));
    CHECK(on(pascal, {"add", "--with", "cudnn=9.10.2"}) == exits(0));
    CHECK_THAT(on(pascal, {"doctor"}).out, !contains("cannot run on"));

    fs::remove(box.source() / "cudnn/redistrib_9.10.2.json");
    CHECK(on(pascal, Strings{"install", "12.8.1", "--no-cache"} + cudnn) ==
          exits(4, {"the source has no release that fits"}));
}

TEST_CASE_METHOD(OpenVersions, "a project's cuDNN follows its GPUs, and never the machine that locks it",
                 "[fit]") {
    write("a", {"cudart"}, "with = 'cudnn=9.x'\n", "12.8.1");
    CHECK(on(pascal, {"install"}) == exits(0, {"using cudnn 9.27.0"}));
    write("a", {"cudart"}, "with = 'cudnn=9.x'\ngpus = 'v100'\n", "12.8.1");
    CHECK(on(hopper, {"install", "--locked"}) == exits(3, {"gpus is 7.0"}));
    CHECK(on(hopper, {"install"}) == exits(0, {"using cudnn 9.10.2"}));
    write("a", {"cudart"}, "with = 'cudnn=9.x'\ngpus = '7.0'\n", "12.8.1");
    CHECK(on(hopper, {"install", "--locked"}) == exits(0));
    write("a", {"cudart"}, "with = 'cudnn=9.27.0'\ngpus = '7.0'\n", "12.8.1");
    CHECK(on(hopper, {"install"}) == exits(0, {"warning: cudnn 9.27.0 cannot run"}));
}

TEST_CASE_METHOD(OpenVersions, "a file that only one major has chooses that major", "[fit]") {
    for (const auto* version : {"latest", "auto"}) {
        CHECK(on(hopper, {"install", version, "-c", "libcublas.so.12"}) ==
              exits(0, {"using CUDA 12.8.1", "has no libcublas.so.12"}));
        CHECK(on(hopper, {"install", version, "-c", "libcublas.so.12,libcudart.so.13"}) ==
              exits(2, {"libcublas.so.12"}));
    }
}

TEST_CASE_METHOD(OpenVersions,
                 "of NCCL's two builds under one path, the source's is named, and a pattern steps back",
                 "[fit]") {
    publish_nccl("2.32.6", {"13.5", "12.9"});
    publish_nccl("2.29.7", {"13.2"});
    const Strings install{"install", "13.0.2", "-c", "cudart", "--with"};
    CHECK(run("a", install + Strings{"nccl=2.32.6"}) == exits(2, {"holds the build for CUDA 12.9"}));
    for (const auto& flags : {Strings{}, Strings{"--offline"}})
        CHECK(run("a", install + Strings{"nccl=2.x"} + flags) == exits(0, {"using nccl 2.29.7-cuda13.2"}));
    CHECK(run("a", {"install", "12.8.1", "-c", "cudart", "--with", "nccl=2.x"}) ==
          exits(0, {"using nccl 2.32.6-cuda12.9"}));

    publish_nccl("2.32.6", {"13.5"});
    REQUIRE(run("a", {"lock", "13.0.2", "-c", "cudart", "--with", "nccl=2.x"}) ==
            exits(0, {"2.32.6-cuda13.5"}));
    publish_nccl("2.32.6", {"12.9"});
    CHECK(run("a", {"install"}) == exits(3, {"may have the other build"}));
}

TEST_CASE_METHOD(OpenVersions, "add takes a product by its file, or with no name", "[fit]") {
    publish_nccl("2.32.6", {"13.5"});
    if (GENERATE(true, false)) {
        write("a", {"cudart"});
    } else {
        REQUIRE(run("a", {"install", "13.0.2", "-c", "cudart"}) == exits(0));
    }
    CHECK(run("a", {"add", "nccl.h"}) == exits(0));
    CHECK(run("a", {"add", "--with", "cudnn=9.x"}) == exits(0));
    CHECK(box.installed(box / "a/cuda_toolkit") ==
          Strings{"cuda_cccl", "cuda_crt", "cuda_cudart", "cuda_nvrtc", "cudnn", "libcublas", "nccl"});
    CHECK(run("a", {"add"}) == exits(2, {"nothing to add"}));
}

TEST_CASE_METHOD(OpenVersions, "a mistake in add's own words is not blamed on minictk.toml", "[fit]") {
    write("a", {"cudart"});
    for (const auto& words : std::vector<Strings>{{"cublaz"},
                                                  {"--with", "cudnn=nine"},
                                                  {"libcublas.so.12"},
                                                  {"Is it installed?"},
                                                  {"libnccl-devel-2.26.2-1"}}) {
        const auto result = run("a", Strings{"add"} + words);
        CHECK(result == exits(2));
        CHECK_THAT(result.err, !contains("minictk.toml") && !contains("URL"));
    }
    write("a", {"cublaz"});
    CHECK(run("a", {"add", "nvrtc"}) == exits(2, {"minictk.toml, line 2"}));
}

TEST_CASE_METHOD(OpenVersions, "a header is there only where #include finds it", "[fit]") {
    const Strings install{"install", "13.0.2", "--no-deps", "-c"};
    CHECK(run("a", install + Strings{"nvToolsExt.h"}) == exits(2, {"include <nvtx3/nvToolsExt.h>"}));
    CHECK(run("a", install + Strings{"nvtx3/nvToolsExt.h"}) == exits(0));
}

TEST_CASE_METHOD(OpenVersions, "a forward-compatibility package is loaded only over an older driver",
                 "[fit]") {
    REQUIRE(run("a", {"install", "12.8.1", "-c", "cuda_compat_orin"}) == exits(0));
    CHECK_THAT(run("a", {"env", "--json"}, {.env = {{"PATH", text(box / "bin")}}}).out,
               contains("compat_orin"));
    CHECK_THAT(on(hopper, {"env", "--json"}).out, !contains("compat_orin"));
}

}  // namespace minictk::test
