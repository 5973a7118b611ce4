#include "base/text/text.hpp"
#include "support/all.hpp"

namespace minictk::test {
namespace {

Result plan(const Sandbox& box, const std::string& version, const Strings& flags = {}) {
    return box.run(Strings{"install", version, "--base-url", text(box.source()), "--dry-run", "--json"} +
                   flags);
}

Strings chosen(const Sandbox& box, const std::string& version, const std::string& list,
               const Strings& flags = {}) {
    return component_names(plan(box, version, Strings{"--host-platform", "linux-64", "-c", list} + flags));
}

MockRelease linux_toolkit(const std::string& version = "13.0.2") {
    return MockRelease::toolkit(version, {"linux-x86_64"});
}

MockRelease runtime_only(const std::string& version) {
    MockRelease release(version);
    release.add("cuda_cudart");
    return release;
}

Strings words(std::string_view list) {
    return split(list, " ");
}

}  // namespace

TEST_CASE("a partial version means the newest pinned match, and the choice is printed") {
    Sandbox box;
    std::string pins;
    for (const std::string version : {"11.6.1", "11.6.2", "11.8.0", "99.1.9", "99.1.10", "99.2.0"}) {
        box.publish(runtime_only(version));
        if (version.starts_with("99")) pins += runtime_only(version).pins();
    }
    put_file(box / "pins.tsv", pins);

    const std::map<std::string, std::string> meanings{{"11.6.1", "11.6.1"}, {"v11.6.1", "11.6.1"},
                                                      {"11.6", "11.6.2"},   {"11.x", "11.8.0"},
                                                      {"99.1", "99.1.10"},  {"latest", "99.2.0"}};
    for (const auto& [given, meant] : meanings) {
        CAPTURE(given);
        const auto result = plan(box, given, {"--pins", text(box / "pins.tsv")});
        CHECK(json(result).at("components").items().at(0).at("version").string() == meant);
        if (!given.ends_with(meant)) CHECK(result == exits(0, {given, meant}));
    }
}

TEST_CASE("each platform gets the archives of its own manifest key") {
    const std::map<std::string, std::string> keys{
        {"linux-64", "linux-x86_64"},     {"linux-aarch64", "linux-sbsa"},
        {"win-64", "windows-x86_64"},     {"win-arm64", "windows-arm64"},
        {"linux-tegra", "linux-aarch64"}, {"linux-ppc64le", "linux-ppc64le"},
        {"linux-x86_64", "linux-x86_64"}, {"windows-x86_64", "windows-x86_64"},
        {"linux-sbsa", "linux-sbsa"},     {"windows-arm64", "windows-arm64"}};
    MockRelease release("12.8.1");
    for (const auto& [name, key] : keys) release.add("cuda_cudart", key);
    release.add("cuda_documentation", "linux-all");
    Sandbox box;
    box.publish(release);

    for (const auto& [name, key] : keys) {
        CAPTURE(name);
        REQUIRE(box.install({"--host-platform", name, "-c", "cudart,documentation", "-p", name}) == exits(0));
        CHECK(file_text(box.work() / name / "include/cuda_cudart.h") ==
              release.build("cuda_cudart", key).header());
        CHECK(present(box.work() / name / "include/cuda_documentation.h") == name.starts_with("linux"));
    }
    REQUIRE(box.install() == exits(0));
    CHECK(file_text(box.prefix() / "include/cuda_cudart.h") ==
          release.build("cuda_cudart", native_key()).header());
}

TEST_CASE("the default is mini, which needs nothing outside itself") {
    Sandbox box;
    box.publish(linux_toolkit());
    const auto mini = words(
        "cuda_cccl cuda_crt cuda_cudart cuda_cupti cuda_nvcc cuda_nvrtc cuda_profiler_api "
        "libcufile libnvfatbin libnvjitlink libnvvm");
    CHECK(component_names(plan(box, "13.0.2", {"--host-platform", "linux-64"})) == mini);
    CHECK(chosen(box, "13.0.2", "mini") == mini);
    CHECK(chosen(box, "13.0.2", "mini", {"--no-deps"}) == mini);
}

TEST_CASE("groups name their members, and all leaves out the driver") {
    Sandbox box;
    box.publish(linux_toolkit());
    CHECK(chosen(box, "13.0.2", "compiler") == words("cuda_cccl cuda_crt cuda_cudart cuda_nvcc libnvvm"));
    CHECK(chosen(box, "13.0.2", "math") ==
          words("cuda_cccl cuda_crt cuda_cudart cuda_nvrtc libcublas libcusolver libcusparse libnvjitlink"));
    CHECK(chosen(box, "13.0.2", "debug") == words("cuda_sanitizer_api"));
    CHECK(chosen(box, "13.0.2", "all") == chosen(box, "13.0.2", "mini,math,debug"));
    CHECK(chosen(box, "13.0.2", "nvidia_driver") == words("nvidia_driver"));
}

TEST_CASE("a list of components may be written in any way") {
    Sandbox box;
    box.publish(linux_toolkit());
    for (const std::string list :
         {"cuda_nvrtc,libcublas", "cublas nvrtc", "CUDA-NVRTC\r\n  LibCuBLAS\n", ",nvrtc, ,cublas,nvrtc,"}) {
        CAPTURE(list);
        CHECK(chosen(box, "13.0.2", list) == words("cuda_cccl cuda_crt cuda_cudart cuda_nvrtc libcublas"));
    }
    CHECK(chosen(box, "13.0.2", "nvrtc", {"--components", "cublas"}) ==
          words("cuda_cccl cuda_crt cuda_cudart cuda_nvrtc libcublas"));
}

TEST_CASE("cuda_cccl and cccl are one component") {
    Sandbox box;
    box.publish(linux_toolkit());
    MockRelease renamed("13.3.0");
    renamed.add("cccl", "linux-x86_64");
    renamed.add("cuda_nvcc", "linux-x86_64");
    box.publish(renamed);
    CHECK(chosen(box, "13.0.2", "cccl", {"--no-deps"}) == words("cuda_cccl"));
    CHECK(chosen(box, "13.3.0", "cuda_cccl,cccl") == words("cccl"));
    CHECK(chosen(box, "13.3.0", "nvcc") == words("cccl cuda_nvcc"));
}

TEST_CASE("components bring what they need in that release") {
    Sandbox box;
    for (const auto* version : {"11.8.0", "12.8.1", "13.0.2"}) box.publish(linux_toolkit(version));
    CHECK(chosen(box, "11.8.0", "nvcc") == words("cuda_cccl cuda_cudart cuda_nvcc"));
    CHECK(chosen(box, "12.8.1", "nvcc") == words("cuda_cccl cuda_cudart cuda_nvcc"));
    CHECK(chosen(box, "13.0.2", "nvcc") == words("cuda_cccl cuda_crt cuda_cudart cuda_nvcc libnvvm"));
    CHECK(chosen(box, "11.8.0", "cusolver") ==
          words("cuda_cccl cuda_cudart cuda_nvcc cuda_nvrtc libcublas libcusolver libcusparse"));
    CHECK(chosen(box, "12.8.1", "cusolver") ==
          words("cuda_cccl cuda_cudart cuda_nvcc cuda_nvrtc libcublas libcusolver libcusparse libnvjitlink"));
    CHECK(chosen(box, "13.0.2", "nvcc,cusolver", {"--no-deps"}) == words("cuda_nvcc libcusolver"));
}

TEST_CASE("a dependency that the prefix already has is left as it is") {
    Sandbox box;
    auto older = MockRelease::toolkit("12.8.1");
    box.publish(older);
    REQUIRE(box.install({"-c", "nvjitlink"}) == exits(0));
    box.publish(MockRelease::toolkit("13.0.2"));
    REQUIRE(box.install({"-c", "cusparse", "--mode", "add"}) == exits(0));
    CHECK(box.installed() == words("cuda_cccl cuda_crt cuda_cudart libcusparse libnvjitlink"));
    CHECK(file_text(box.prefix() / "include/libnvjitlink.h") == older.build("libnvjitlink").header());
}

TEST_CASE("a real component that the release or platform lacks is skipped with a note") {
    Sandbox box;
    box.publish(MockRelease::toolkit("11.8.0", {"linux-x86_64", "windows-x86_64"}));
    const auto result = box.install({"--host-platform", "win-64", "-c", "nvrtc,libnvjitlink,libcufile"});
    CHECK(result == exits(0, {"libnvjitlink", "libcufile"}));
    CHECK(box.installed() == words("cuda_nvrtc"));

    CHECK(box.install({"--host-platform", "win-64", "-c", "libcufile"}) ==
          exits(2, {"nothing to install", "libcufile"}));
    CHECK(box.installed() == words("cuda_nvrtc"));
}

TEST_CASE("--exclude leaves out files by their path in the prefix") {
    MockRelease release;
    release.add("libcublas", "linux-x86_64")
        .files.file("lib/a.so")
        .file("lib/a_static.a")
        .file("lib/stubs/a.so")
        .file("doc/a/b.txt");
    Sandbox box;
    box.publish(release);
    const Strings request{"--host-platform", "linux-64", "-c", "cublas"};

    REQUIRE(box.install(request + Strings{"--exclude", "*_static.a", "--exclude", "lib64/stubs/*",
                                          "--exclude", "doc"}) == exits(0));
    CHECK(names_in(box.prefix() / "lib64") == words("a.so"));
    CHECK_FALSE(present(box.prefix() / "doc"));

    REQUIRE(box.install(request) == exits(0));
    CHECK(names_in(box.prefix() / "lib64") == words("a.so a_static.a stubs"));
}

TEST_CASE("every real manifest of CUDA resolves the default list on each of its platforms", "[slow]") {
    SKIP_WITHOUT_SHARED();
    const auto folder = shared_folder() / "manifests" / "cuda";
    const Sandbox box;
    for (const auto& name : names_in(folder)) {
        const auto version = replace_all(replace_all(name, "redistrib_", ""), ".json", "");
        const Strings command{"install", version, "--mirror", text(folder), "--dry-run", "--json"};
        if (version == "11.0.3" || version == "11.2.2" || version == "11.4.1") {
            CHECK(box.run(command) == exits(2, {"11.4.2"}));
            continue;
        }
        const auto nvcc = JsonView::parse(file_text(folder / name), name, "").at("cuda_nvcc");
        for (const auto& platform : Platform::all()) {
            const auto record = nvcc.find(platform.key);
            if (!record) continue;
            const auto result = box.run(command + Strings{"--host-platform", std::string(platform.name)});
            CHECK(result == exits(0));
            CHECK_THAT(result.out, contains(record->at("sha256").string()));
        }
    }
}

}  // namespace minictk::test
