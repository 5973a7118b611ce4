#include "support/all.hpp"

namespace minictk::test {

TEST_CASE("Windows libraries that lie directly in lib also appear where programs and nvcc look") {
    const auto [platform, key, arch] = GENERATE(std::array{"win-64", "windows-x86_64", "x64"},
                                                std::array{"win-arm64", "windows-arm64", "arm64"});
    MockRelease release;
    release.add("cuda_cupti", key).files.file("lib/cupti64_2025.dll", "dll").file("lib/cupti.lib", "lib");
    Sandbox box;
    box.publish(release);
    REQUIRE(box.install({"--host-platform", platform, "-c", "cupti"}) == exits(0));
    const auto lib = box.prefix() / "lib";
    CHECK(file_text(lib / arch / "cupti.lib") == "lib");
    CHECK(std::filesystem::equivalent(lib / arch / "cupti.lib", lib / "cupti.lib"));
    CHECK(std::filesystem::equivalent(box.prefix() / "bin/cupti64_2025.dll", lib / "cupti64_2025.dll"));
    CHECK(box.run({"verify"}) == exits(0));

    std::filesystem::remove(lib / arch / "cupti.lib");
    CHECK(box.run({"verify"}) == exits(3, {"cupti.lib"}));
    REQUIRE(box.run({"verify", "--repair", "--base-url", text(box.source())}) == exits(0));
    CHECK(file_text(lib / arch / "cupti.lib") == "lib");
    REQUIRE(box.run({"remove", "cupti"}) == exits(0));
    CHECK_FALSE(present(box.prefix() / "bin/cupti64_2025.dll"));
}

TEST_CASE("Nsight for Windows gets its own folder and a launcher") {
    MockRelease release;
    release.add("nsight_systems", "windows-x86_64")
        .files.file("nsight-systems/2024.6.2/target-windows-x64/nsys.exe");
    Sandbox box;
    box.publish(release);
    REQUIRE(box.install({"--host-platform", "win-64", "-c", "nsys"}) == exits(0));
    CHECK(present(box.prefix() / "nsight-systems-13.0.2/target-windows-x64/nsys.exe"));
    CHECK_THAT(file_text(box.prefix() / "bin/nsys.bat"),
               contains(R"(..\nsight-systems-13.0.2\target-windows-x64\nsys.exe" %*)"));
}

TEST_CASE("Nsight for Windows on Arm gets launchers too") {
    MockRelease release;
    release.add("nsight_systems", "windows-arm64")
        .files.file("target-windows-armv8/nsys.exe")
        .file("target-windows-x64/nsys.exe");
    release.add("nsight_compute", "windows-arm64")
        .files.file("target/windows-desktop-win10-t23x-a64/ncu.exe");
    Sandbox box;
    box.publish(release);
    REQUIRE(box.install({"--host-platform", "win-arm64", "-c", "nsys,ncu"}) == exits(0));
    CHECK_THAT(file_text(box.prefix() / "bin/nsys.bat"), contains("armv8"));
    CHECK_THAT(file_text(box.prefix() / "bin/ncu.bat"), contains("t23x-a64"));
}

TEST_CASE("an --exclude that takes what nvcc links by default gets a warning") {
    Sandbox box;
    box.publish(MockRelease::toolkit("13.0.2", {"linux-x86_64"}));
    const Strings flags{"--host-platform", "linux-64", "-c", "nvcc", "--exclude"};
    CHECK(box.install(flags + Strings{"*_static.a"}) == exits(0, {"warning", "libcudart_static.a"}));
    CHECK_THAT(box.install(flags + Strings{"lib/libcublas*.a"}).err, !contains("links by default"));
}

}  // namespace minictk::test
