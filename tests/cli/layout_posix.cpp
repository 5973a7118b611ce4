#include "base/sys/folder.hpp"
#include "base/sys/process.hpp"
#include "support/all.hpp"

namespace minictk::test {
namespace {

unsigned mode_of(const Path& path) {
    return static_cast<unsigned>(std::filesystem::status(path).permissions());
}

}  // namespace

TEST_CASE("lib becomes lib64, with a relative link to it that survives a move") {
    auto release = MockRelease::toolkit();
    release.build("libnvvm").files.file("nvvm/lib64/libnvvm.so").file("nvvm/lib/own.txt");
    release.build("cuda_nvcc").files.link("bin/runtime", "../lib/libcudart.so");
    Sandbox box;
    box.publish(release);
    REQUIRE(box.install({"-c", "nvcc"}) == exits(0));
    const auto moved = box / "moved";
    std::filesystem::rename(box.prefix(), moved);
    std::filesystem::remove_all(box.cache());

    CHECK(sys::status(moved / "lib64").is_folder());
    CHECK(sys::read_link(moved / "lib") == "lib64");
    CHECK(sys::read_link(moved / "lib64/libcudart.so") == "libcudart.so.13");
    CHECK(file_text(moved / "lib/libcudart.so") == "shared runtime 13.0.2");
    CHECK(file_text(moved / "bin/runtime") == "shared runtime 13.0.2");
    CHECK(names_in(moved / "nvvm") == Strings{"lib", "lib64"});
    CHECK(sys::status(moved / "nvvm/lib").is_folder());
}

TEST_CASE("a toolkit with no libraries has no dangling lib") {
    Sandbox box;
    box.publish(MockRelease::toolkit());
    REQUIRE(box.install({"-c", "cccl"}) == exits(0));
    CHECK(present(box.prefix() / "lib") == present(box.prefix() / "lib64"));
}

TEST_CASE("pkg-config finds the libraries and headers of a toolkit that has been moved") {
    const auto pkg_config = sys::find_program("pkg-config", sys::environment());
    if (!pkg_config) SKIP_TEST("pkg-config is not installed");
    Sandbox box;
    box.publish(MockRelease::toolkit());
    REQUIRE(box.install({"-c", "cudart"}) == exits(0));
    const auto moved = box / "moved";
    std::filesystem::rename(box.prefix(), moved);

    const auto folder = [&](const std::string& variable) {
        const Launch launch{.env = {{"PKG_CONFIG_LIBDIR", text(moved / "pkg-config")}}};
        const auto result = Process(*pkg_config, {"--variable=" + variable, "cudart-13.0"}, launch).wait();
        REQUIRE(result == exits(0));
        return sys::real_path(result.out.substr(0, result.out.find('\n')));
    };
    CHECK(folder("libdir") == moved / "lib64");
    CHECK(folder("includedir") == moved / "include");
    CHECK_THAT(file_text(moved / "pkg-config/cudart-13.0.pc"), !contains("/usr/local"));
    CHECK(sys::status(moved / "pkg-config/cudart-13.0.pc").mtime == archive_time);
}

TEST_CASE("modes keep the executable bit, are writable by the owner, follow the umask and lose setuid") {
    const unsigned umask = GENERATE(022U, 077U, 002U);
    const auto format = GENERATE(Format::tar_xz, Format::zip);
    CAPTURE(umask, format);
    MockRelease release;
    auto& build = release.add("cuda_nvcc");
    build.format = format;
    build.files.file("read-only", "", 0444)
        .file("private", "", 0600)
        .file("tool", "", 0500)
        .file("setuid", "", 06755);
    build.files.folder("closed", 0500).file("closed/file").folder("sticky", 03777);
    Sandbox box;
    box.publish(release);

    // The second comes from the cache.
    for (const std::string name : {"first", "second"}) {
        REQUIRE(box.install({"-p", name}, {.umask = umask}) == exits(0));
        const auto prefix = box.work() / name;
        for (const auto* path : {"read-only", "private", "closed/file", "LICENSE", "version.json"}) {
            CAPTURE(path);
            CHECK(mode_of(prefix / path) == (0666 & ~umask));
        }
        for (const auto* path : {"tool", "setuid", "closed", "sticky", ".", ".minictk"}) {
            CAPTURE(path);
            CHECK(mode_of(prefix / path) == (0777 & ~umask));
        }
    }
}

TEST_CASE("a zip's times do not depend on the time zone") {
    MockRelease release;
    release.add("cuda_nvcc", "windows-x86_64");
    Sandbox box;
    box.publish(release);
    REQUIRE(box.install({"--host-platform", "win-64"}, {.env = {{"TZ", "JST-9"}}}) == exits(0));
    CHECK(sys::status(box.prefix() / "include/cuda_nvcc.h").mtime == archive_time);
}

}  // namespace minictk::test
