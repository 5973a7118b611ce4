#include "support/all.hpp"

namespace minictk::test {
namespace {

namespace fs = std::filesystem;

struct Linux {
    Linux() {
        release.build("cuda_cupti")
            .files.file("lib/libcupti.so.13")
            .link("lib/libcupti.so", "libcupti.so.13");
        release.build("cuda_cudart").files.file("lib/stubs/libcuda.so");
    }

    Result install(const Strings& flags = {}) {
        box.publish(release);
        return box.install(flags);
    }

    MockRelease release = MockRelease::toolkit();
    Sandbox box;
    Path prefix = box.prefix();
};

std::string script(const std::string& output) {
    return "#!/bin/sh\necho " + output + " \"$@\"\n";
}

}  // namespace

TEST_CASE_METHOD(Linux, "targets has two relative links, and extras/CUPTI only CUPTI's files") {
    REQUIRE(install() == exits(0));
    const auto target = prefix / "targets" / names_in(prefix / "targets").at(0);
    CHECK(target.filename() == (native_platform().name == "linux-64" ? "x86_64-linux" : "sbsa-linux"));
    CHECK(fs::read_symlink(target / "include") == "../../include");
    CHECK(fs::read_symlink(target / "lib") == "../../lib64");
    CHECK(names_in(prefix / "extras/CUPTI/include") == Strings{"cuda_cupti.h"});
    CHECK(names_in(prefix / "extras/CUPTI/lib64") == Strings{"libcupti.so", "libcupti.so.13"});
    CHECK(fs::equivalent(prefix / "extras/CUPTI/lib64/libcupti.so", prefix / "lib64/libcupti.so.13"));
    REQUIRE(box.run({"remove", "cupti"}) == exits(0));
    CHECK_FALSE(present(prefix / "extras"));
}

TEST_CASE_METHOD(Linux, "another installer's layout is left alone") {
    put_file(prefix / "bin/nvcc", "theirs");
    REQUIRE(install({"-c", "cupti", "--mode", "add"}) == exits(0));
    CHECK_FALSE(present(prefix / "targets"));
    CHECK_FALSE(present(prefix / "extras"));
}

TEST_CASE_METHOD(Linux, "Nsight works from a folder of its own, whatever its archive's shape") {
    const bool is_flat = GENERATE(true, false);
    auto& compute = release.add("nsight_compute").files;
    auto& systems = release.add("nsight_systems").files;
    const std::string compute_at = is_flat ? "" : "nsight-compute/2024.1.1/";
    const std::string systems_at = is_flat ? "" : "nsight-systems/2024.6.2/";
    const std::string arch = native_platform().name == "linux-64" ? "x64" : "sbsa-armv8";
    compute.file(compute_at + "ncu", script("compute"), 0755).file(compute_at + "docs/index.html", "compute");
    systems.file(systems_at + "target-linux-" + arch + "/nsys", script("systems"), 0755)
        .file(systems_at + "docs/index.html", "systems")
        .file("bin/nsys", "#VERSION_RSPLIT#", 0755);
    if (!is_flat) compute.file("bin/ncu", "#!/bin/sh\nexit 1\n", 0755);

    const auto result = install({"-c", "ncu,nsys", "-p", "it's here"});
    REQUIRE(result == exits(0));
    CHECK_THAT(result.err, !contains("have different versions of"));
    CHECK(file_text(box.work() / "it's here/nsight-compute-13.0.2/docs/index.html") == "compute");
    CHECK(file_text(box.work() / "it's here/nsight-systems-13.0.2/docs/index.html") == "systems");
    const Launch launch{.env = {{"PATH", "/usr/bin:/bin"}}};
    CHECK(box.run({"run", "-p", "it's here", "--", "ncu", "a"}, launch).out == "compute a\n");
    CHECK(box.run({"run", "-p", "it's here", "--", "nsys", "b"}, launch).out == "systems b\n");
}

TEST_CASE_METHOD(Linux, ".pc files work from any folder, and PKG_CONFIG_PATH names them") {
    const std::string folder = GENERATE("pkg-config", "pkgconfig", "lib/pkgconfig");
    release.build("libnvjitlink")
        .files.file(folder + "/nvjitlink.pc",
                    "cudaroot=/usr/local/cuda-13.0\nlibdir=${cudaroot}/targets/x86_64-linux/lib\n"
                    "Libs: -L${libdir} -lnvjitlink -lcuda\n");
    REQUIRE(install({"-c", "nvjitlink"}) == exits(0));
    const auto written = file_text(prefix / folder / "nvjitlink.pc");
    CHECK_THAT(written, contains("-lnvJitLink -L${libdir}/stubs -lcuda\n") && !contains("/usr/local"));
    CHECK_THAT(written, contains(folder == "lib/pkgconfig" ? "${pcfiledir}/../..\n" : "${pcfiledir}/..\n"));
    CHECK(box.run({"run", "--", "/bin/sh", "-c", R"(test -f "$PKG_CONFIG_PATH/nvjitlink.pc")"}) == exits(0));
}

TEST_CASE_METHOD(Linux, "the driver's stub is on the library path only with --stubs") {
    REQUIRE(install() == exits(0));
    const Strings find{"--", "/bin/sh", "-c",
                       R"(IFS=:; for d in $LD_LIBRARY_PATH; do test -f "$d/libcuda.so.1" && exit; done)"};
    CHECK(box.run(Strings{"run"} + find) == exits(1));
    CHECK(box.run(Strings{"run", "--stubs"} + find) == exits(0));
    CHECK(names_in(prefix / "lib64/stubs") == Strings{"libcuda.so"});
    CHECK_THAT(box.run({"env", "--shell", "sh", "--stubs"}).out, contains("lib64/stubs"));
    CHECK_THAT(json(box.run({"env", "--json"})).string_at("LD_LIBRARY_PATH"), !contains("stubs"));
    REQUIRE(install({"-c", "nvrtc"}) == exits(0));
    CHECK(box.run({"env", "--stubs"}) == exits(1, {"cudart"}));
}

TEST_CASE_METHOD(Linux, "doctor reads what nvidia-smi says, and names a harmful --exclude") {
    REQUIRE(install({"-c", "nvcc", "--exclude", "*.a"}) == exits(0));
    const std::map<std::string, std::string> findings{
        {"echo '| Driver Version: 580.1  CUDA Version: 13.0 |'", "the driver supports CUDA 13.0"},
        {"echo '| KMD Version: 610.1  CUDA UMD Version: 13.3 |'", "the driver supports CUDA 13.3"},
        {"echo 'CUDA Version        : 12.4'", "the driver is too old"},
        {"echo 'Failed to initialize NVML: Driver/library version mismatch'; exit 18", "reboot"},
        {"echo 'No devices were found'; exit 6", "no NVIDIA driver"},
    };
    for (const auto& [says, finding] : findings) {
        put_file(box / "mock/nvidia-smi", "#!/bin/sh\n" + says + "\n");
        fs::permissions(box / "mock/nvidia-smi", fs::perms(0755));
        const auto result = box.run({"doctor"}, {.env = {{"PATH", text(box / "mock")}}});
        CHECK_THAT(result.out, contains(finding) && contains("exclusion '*.a' left out"));
    }
}

}  // namespace minictk::test
