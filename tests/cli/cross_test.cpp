#include "resolve/components.hpp"
#include "support/all.hpp"
#include "support/served.hpp"

namespace minictk::test {
namespace {

struct Cross : Served {
    Cross() { box.publish(release); }

    [[nodiscard]] Result install_for(const std::string& targets, const Strings& flags = {}) const {
        return install(host + Strings{"--target-platform", targets} + flags);
    }
    [[nodiscard]] bool has(std::string_view path) const { return present(box.prefix() / path); }

    Strings host{"--host-platform", "linux-64"};
    MockRelease release = MockRelease::toolkit("13.0.2", {"linux-x86_64", "linux-sbsa", "linux-aarch64"});
};

}  // namespace

TEST_CASE_METHOD(Cross, "a target gets headers and libraries, and no tool is fetched for it", "[cross]") {
    REQUIRE(install_for("linux-aarch64", {"-c", "nvcc,sanitizer"}) == exits(0));
    CHECK(fetched() == Strings{"cuda_cccl", "cuda_cccl", "cuda_crt", "cuda_crt", "cuda_cudart", "cuda_cudart",
                               "cuda_nvcc", "cuda_sanitizer_api", "libnvvm"});
    CHECK(names_in(box.prefix() / "targets/sbsa-linux") == Strings{"include", "lib"});
    CHECK(file_text(box.prefix() / "targets/sbsa-linux/include/cuda_cudart.h") ==
          release.build("cuda_cudart", "linux-sbsa").header());
    CHECK(file_text(box.prefix() / "include/cuda_cudart.h") ==
          release.build("cuda_cudart", "linux-x86_64").header());
    if (!sys::on_windows)
        CHECK(std::filesystem::read_symlink(box.prefix() / "targets/aarch64-linux") == "sbsa-linux");

    REQUIRE(install(host + Strings{"-c", "nvcc"}) == exits(0, {"cuda_cudart for linux-aarch64"}));
    CHECK(snapshot(box.prefix()).without("version.json").without(".minictk") ==
          fresh(host + Strings{"-c", "nvcc"}).without("version.json").without(".minictk"));
}

TEST_CASE_METHOD(Cross, "before CUDA 13, a target gets the headers in nvcc's archive", "[cross]") {
    box.publish(MockRelease::toolkit("12.4.1", {"linux-x86_64", "linux-sbsa"}));
    REQUIRE(install(host + Strings{"-c", "nvcc", "--target-platform", "arm64"}, "12.4.1") == exits(0));
    CHECK(has("targets/sbsa-linux/include/cuda_nvcc.h"));
    CHECK_FALSE(has("targets/sbsa-linux/bin"));
}

TEST_CASE_METHOD(Cross, "Jetson's folder takes the place of the link to the Arm servers'", "[cross]") {
    REQUIRE(install_for("linux-aarch64", {"-c", "cudart"}) == exits(0));
    REQUIRE(install_for("linux-tegra", {"-c", "cudart", "--mode", "add"}) == exits(0));
    for (const auto& [folder, key] :
         {std::pair("aarch64-linux", "linux-aarch64"), std::pair("sbsa-linux", "linux-sbsa")}) {
        CHECK(file_text(box.prefix() / "targets" / folder / "include/cuda_cudart.h") ==
              release.build("cuda_cudart", key).header());
    }
    CHECK(box.run({"verify"}) == exits(0));
}

TEST_CASE_METHOD(Cross, "a target's components are listed, verified, repaired and removed", "[cross]") {
    REQUIRE(install_for("linux-aarch64", {"-c", "cusolver"}) == exits(0));
    CHECK(lines_with(box.run({"list"}).out, "libcublas for linux-aarch64") == 1);
    CHECK_THAT(box.run({"list", "--json"}).out, contains(R"("target_platform": "linux-aarch64")"));
    CHECK_THAT(box.run({"sbom"}).out, contains(R"("bom-ref": "libcublas for linux-aarch64")"));

    const auto whole = snapshot(box.prefix());
    flip_byte(box.prefix() / "targets/sbsa-linux/include/libcublas.h");
    CHECK(box.run({"verify"}) == exits(3, {"targets/sbsa-linux/include/libcublas.h"}));
    server.reset();
    REQUIRE(box.run(served({"verify", "--repair", "--no-cache"})) == exits(0));
    CHECK(fetched() == Strings{"libcublas"});
    CHECK(snapshot(box.prefix()) == whole);

    CHECK(box.run({"remove", "cublas"}) == exits(1, {"libcusolver for linux-aarch64"}));
    REQUIRE(box.run({"remove", "cusolver"}) == exits(0));
    CHECK_FALSE(has("targets/sbsa-linux/include/libcusolver.h"));
}

TEST_CASE_METHOD(Cross, "lock files, mirrors and cache keys know of targets", "[cross]") {
    const auto request = Strings{"13.0.2", "-c", "nvcc", "--target-platform", "linux-aarch64"} + host;
    REQUIRE(box.run(served(Strings{"lock", "--contents"} + request)) == exits(0));
    REQUIRE(box.run(served({"mirror", "--lock", "minictk.lock", "-o", text(box / "copy")})) == exits(0));
    REQUIRE(
        box.run(Strings{"install", "--lock", "minictk.lock", "--no-cache", "--base-url", text(box / "copy")} +
                host) == exits(0));
    CHECK(snapshot(box.prefix()) ==
          fresh(host + Strings{"-c", "nvcc", "--target-platform", "linux-aarch64"}));
    CHECK(box.run(served(Strings{"cache-key"} + request)).out !=
          box.run(served(Strings{"cache-key", "13.0.2", "-c", "nvcc"} + host)).out);
    CHECK(box.run(served({"install", "--lock", "minictk.lock", "--target-platform", "linux-tegra"})) ==
          exits(2, {"leave out --target-platform"}));
}

TEST_CASE_METHOD(Cross, "one archive may serve the host and a target", "[cross]") {
    MockRelease shared;
    shared.add("cuda_cccl", "linux-all");
    for (const auto* key : {"linux-x86_64", "linux-sbsa"}) shared.add("cuda_cudart", key);
    box.publish(shared);
    REQUIRE(install_for("linux-aarch64", {"-c", "cccl", "--cache-form", GENERATE("packed", "original")}) ==
            exits(0));
    CHECK((has("include/cuda_cccl.h") && has("targets/sbsa-linux/include/cuda_cccl.h")));
}

TEST_CASE_METHOD(Cross, "a target keeps another installer's toolkit building for the host", "[cross]") {
    if (sys::on_windows) SKIP_TEST("it takes links");
    put_file(box.prefix() / "lib64/libtheirs.so", "theirs");
    REQUIRE(install_for("linux-aarch64", {"-c", "nvrtc", "--mode", "add"}) == exits(0));
    CHECK(file_text(box.prefix() / "targets/x86_64-linux/lib/libtheirs.so") == "theirs");
}

TEST_CASE_METHOD(Cross, "Windows on x64 gets Arm's import libraries", "[cross]") {
    MockRelease windows;
    windows.add("cuda_cudart", "windows-x86_64").files.file("lib/x64/cudart.lib", "x64");
    windows.add("cuda_cudart", "windows-arm64")
        .files.file("lib/arm64/cudart.lib", "arm")
        .file("lib/loose.lib")
        .file("bin/arm64/cudart64_13.dll");
    box.publish(windows);
    REQUIRE(install({"--host-platform", "win-64", "--target-platform", "win-arm64", "-c", "cudart"}) ==
            exits(0));
    CHECK(names_in(box.prefix() / "lib/arm64") == Strings{"cudart.lib", "loose.lib"});
    CHECK(file_text(box.prefix() / "lib/x64/cudart.lib") == "x64");
    CHECK_FALSE((has("bin") || has("targets")));
}

TEST_CASE_METHOD(Cross, "a pair that cannot work is refused with the reason", "[cross]") {
    CHECK(install_for("win-arm64") == exits(2, {"win-arm64", "operating system"}));
    CHECK(install_for("linux-ppc64le") == exits(2, {"no cross toolkit", "linux-aarch64 and linux-tegra"}));
    CHECK(server.count() == 0);
    box.publish(MockRelease::toolkit("13.0.2", {"linux-x86_64", "linux-sbsa"}));
    CHECK(install_for("linux-tegra") == exits(2, {"no build for linux-tegra"}));
    CHECK(names_in(box.work()).empty());
    REQUIRE(install_for("linux-64", {"-c", "nvrtc"}) == exits(0));
    CHECK_THAT(box.run({"list"}).out, !contains("cuda_nvrtc for"));
}

TEST_CASE("builds for Arm servers get a warning on a Jetson only", "[cross]") {
    CHECK(resolve::wrong_arm_builds(Platform::named("linux-aarch64"), "linux-tegra"));
    CHECK_FALSE(resolve::wrong_arm_builds(Platform::named("linux-tegra"), "linux-tegra"));
    CHECK_FALSE(resolve::wrong_arm_builds(Platform::named("linux-aarch64"), "linux-aarch64"));
}

}  // namespace minictk::test
