#include "base/text/text.hpp"
#include "support/all.hpp"

// The action's own step, as the runner starts it. tests/system/action.sh runs the whole action under act.
namespace minictk::test {
namespace {

Result action_step(const Sandbox& box, std::map<std::string, std::string> inputs) {
    inputs.insert({{"INPUT_CUDA_VERSION", "13.0.2"},
                   {"INPUT_CUDA_COMPONENTS", "cudart"},
                   {"MINICTK_BASE_URL", text(box.source())},
                   {"GITHUB_ENV", text(box / "env")},
                   {"GITHUB_PATH", text(box / "path")},
                   {"GITHUB_OUTPUT", text(box / "output")}});
    return box.run({"action", "install"}, {.env = inputs});
}

}  // namespace

TEST_CASE("the action takes other products, a pins file and allow-unpinned") {
    Sandbox box;
    const auto toolkit = MockRelease::toolkit();
    MockRelease cudnn("9.99.0", "cudnn");
    cudnn.add("cudnn", native_key(), "cuda13");
    box.publish(toolkit);
    box.publish(cudnn);
    put_file(box / "pins.tsv", toolkit.pins());

    std::map<std::string, std::string> inputs{{"INPUT_MIRROR", text(box.source())},
                                              {"INPUT_PRODUCTS", "cudnn=9.99.0"}};
    CHECK(action_step(box, inputs) == exits(3, {"::error", "built-in pin"}));
    inputs["INPUT_PINS_FILE"] = text(box / "pins.tsv");
    CHECK(action_step(box, inputs) == exits(3, {"::error", "not pinned"}));
    inputs["INPUT_ALLOW_UNPINNED"] = "true";
    CHECK(action_step(box, inputs) == exits(0));
    CHECK(present(box.prefix() / "include/cudnn.h"));
}

TEST_CASE("the action's messages name its inputs, and no flag") {
    Sandbox box;
    box.publish(MockRelease::toolkit());
    box.publish(MockRelease::toolkit("13.99.0"));
    Server server(box.source());
    server.always("13.0.1", {.status = 401});
    const auto source = text(box.source());
    const auto says = [&](const std::map<std::string, std::string>& inputs, const std::string& phrase) {
        CHECK_THAT(action_step(box, inputs).err, contains(phrase) && !contains(" --"));
    };
    says({{"INPUT_MIRROR", source}}, "'manifest-sha256: ");
    says({{"INPUT_MIRROR", source}, {"INPUT_CUDA_VERSION", "13.99.0"}}, "'allow-unpinned: true'");
    says({{"INPUT_MIRROR", text(box / "nowhere")}}, "path of the mirror");
    says({{"INPUT_MIRROR", server.url()}, {"INPUT_CUDA_VERSION", "13.0.1"}}, "put them in the URL\n");
    says({{"INPUT_CUDA_COMPONENTS", "cudnn"}}, "use 'products: cudnn=latest'");
    says({{"INPUT_LOCK_FILE", "minictk.lock"}}, "leave out 'cuda-components'");
    put_file(box.work() / "mine", "");
    says({{"INPUT_CUDA_PATH", text(box.work())}}, "never emptied; choose another 'cuda-path'");
    says({{"INPUT_MIRROR", server.url()}, {"MINICTK_OFFLINE", "1"}}, "without MINICTK_OFFLINE");
}

TEST_CASE("the action exports a Windows toolkit's variables, and takes a path as Git Bash spells it") {
    Sandbox box;
    MockRelease release;
    release.add("cuda_cudart", "windows-x86_64").files.file("bin/x64/cudart64_13.dll");
    box.publish(release);
    const auto prefix = box / "my cuda";
    auto spelt = replace_all(text(prefix), "\\", "/");
    if (sys::on_windows) spelt = '/' + lowercase(spelt.substr(0, 1)) + spelt.substr(2);

    REQUIRE(action_step(box, {{"INPUT_CUDA_PATH", spelt}, {"INPUT_HOST_PLATFORM", "win-64"}}) == exits(0));
    CHECK_THAT(file_text(box / "env"), contains("CUDA_PATH_V13_0=" + text(prefix) + "\n"));
    CHECK_THAT(file_text(box / "env"), !contains("LD_LIBRARY_PATH"));
    CHECK(file_text(box / "path") == text(prefix / "bin" / "x64") + "\n" + text(prefix / "bin") + "\n");
    CHECK_THAT(file_text(box / "output"), contains("stubs-path=\n"));
}

TEST_CASE("the action leaves an earlier call's toolkit on the search paths") {
    if (sys::on_windows) SKIP_TEST("the runner keeps PATH itself");
    Sandbox box;
    box.publish(MockRelease::toolkit());
    REQUIRE(action_step(box, {{"LD_LIBRARY_PATH", "/old/lib64"},
                              {"MINICTK_EDITS", "LD_LIBRARY_PATH"},
                              {"MINICTK_ADDED_LD_LIBRARY_PATH", "/old/lib64"}}) == exits(0));
    CHECK_THAT(file_text(box / "env"), contains(text(box.prefix() / "lib64") + ":/old/lib64\n"));
}

TEST_CASE("the action lets programs load the stubs only when asked") {
    if (sys::on_windows) SKIP_TEST("the stubs are links");
    Sandbox box;
    MockRelease release;
    release.add("cuda_cudart").files.file("lib/stubs/libcuda.so");
    box.publish(release);
    REQUIRE(action_step(box, {}) == exits(0));
    const auto loaders_path = "\nLD_LIBRARY_PATH=" + text(box.prefix() / "lib64");
    CHECK_THAT(file_text(box / "env"), contains(loaders_path + '\n'));
    REQUIRE(action_step(box, {{"INPUT_STUBS", "true"}}) == exits(0));
    CHECK_THAT(file_text(box / "env"),
               contains(loaders_path + ':' + text(box.prefix() / "driver-stubs")) && contains("lib64/stubs"));
    CHECK(action_step(box, {{"INPUT_STUBS", "true"},
                            {"INPUT_INSTALL_MODE", "add"},
                            {"CUDA_PATH", text(box.prefix())}}) == exits(2, {"stubs"}));
}

TEST_CASE("the action's cache entry lacks the files that are left out") {
    Sandbox box;
    MockRelease release;
    release.add("cuda_cudart").files.file("doc/manual", noise(200'000));
    box.publish(release);
    const auto entry_size = [&](const std::string& files) {
        REQUIRE(action_step(box, {{"INPUT_FILES", files},
                                  {"INPUT_SAVE_CACHE", "true"},
                                  {"GITHUB_WORKSPACE", text(box / files)}}) == exits(0));
        const auto cache = box / files / names_in(box / files).at(0);
        return json(box.run({"cache", "info", "--json", "--cache-dir", text(cache)})).at("size").count();
    };
    CHECK(entry_size("build") < 10'000);
    CHECK(entry_size("all") > 200'000);
    CHECK(lines_with(file_text(box / "output"), "-packed-v1@1") == 2);
}

TEST_CASE("the action takes target platforms and a set of files") {
    Sandbox box;
    box.publish(MockRelease::toolkit("13.0.2", {"linux-x86_64", "linux-sbsa", "linux-aarch64"}));
    REQUIRE(action_step(box, {{"INPUT_HOST_PLATFORM", "linux-64"},
                              {"INPUT_TARGET_PLATFORMS", "linux-aarch64\nlinux-tegra"},
                              {"INPUT_FILES", "runtime"}}) == exits(0));
    for (const auto* folder : {"targets/sbsa-linux", "targets/aarch64-linux"})
        CHECK(names_in(box.prefix() / folder) == Strings{"lib"});
    CHECK_THAT(file_text(box / "output"), contains("components=cuda_cudart\n"));
}

TEST_CASE("a shared project's toolkit stays out of the action's cache entry") {
    std::vector<Strings> entries;
    for (const bool is_shared : {false, true}) {
        Sandbox box;
        box.publish(MockRelease::toolkit());
        put_file(box.work() / "minictk.toml", fmt::format("cuda = '13.0.2'\nshared = {}\n", is_shared));
        REQUIRE(action_step(box, {{"INPUT_CUDA_VERSION", ""},
                                  {"INPUT_CUDA_COMPONENTS", ""},
                                  {"INPUT_SAVE_CACHE", "true"},
                                  {"GITHUB_WORKSPACE", text(box / "workspace")}}) == exits(0));
        CHECK(present(box.prefix()) != is_shared);
        CHECK_THAT(file_text(box / "env"), contains(is_shared ? "toolkits-v1" : "cuda_toolkit"));
        entries.push_back(snapshot(box / "workspace/.minictk-action-cache").without("seen-v1").files());
    }
    CHECK(!entries[0].empty());
    CHECK(entries[0] == entries[1]);
}

}  // namespace minictk::test
