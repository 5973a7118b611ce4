#include "support/elf.hpp"
#include "workspace.hpp"

// tests/system/locked-builds.sh has the same with real nvcc and real build systems.
namespace minictk::test {
namespace {

struct Builds : Workspace {
    Builds() {
        for (const auto* version : {"12.8.1", "13.0.2"}) {
            auto release = MockRelease::toolkit(version);
            release.build("cuda_cudart").files.file("include/cuda.h", version).file("lib/stubs/libcuda.so");
            box.publish(release);
        }
    }
    /// The variable as `env --json` gives it; "none" if it is not set.
    std::string value_of(const std::string& name, const Strings& flags = {},
                         const Launch& launch = {}) const {
        const auto value = json(run("a", Strings{"env", "--json"} + flags, launch)).find(name);
        return value ? value->string() : "none";
    }
    /// An hour ago, which is later than any archive's time.
    static fs::file_time_type earlier_build() {
        return fs::file_time_type::clock::now() - std::chrono::hours(1);
    }
};

}  // namespace

TEST_CASE_METHOD(Builds, "a shared project's old release stops builds, and comes back whole", "[builds]") {
    write("a", {"nvcc"}, shared);
    const auto old = toolkit("a");
    const auto before = snapshot(old).without("include/cuda.h");
    const auto library = file_text(old / "lib64/libcudart.so.13");
    write("a", {"nvcc"}, shared, "12.8.1");
    REQUIRE(run("a", {GENERATE("env", "install")}) ==
            exits(0, {"from CUDA 13.0.2 to 12.8.1", "cmake --fresh"}));
    for (const auto* path : {"include/cuda.h", "targets/x86_64-linux/include/cuda_nvcc.h", "bin/nvcc",
                             "lib/libcudart.so", "lib64/libcudart_static.a", ".minictk/release.h"}) {
        if (native_platform().name != "linux-64") continue;
        CHECK_THAT(file_text(old / path), contains("CUDA 13.0.2, which the project has left"));
        CHECK(fs::last_write_time(old / path) > earlier_build());
    }
    CHECK(Process(old / "bin/nvcc", {}, {}).wait() == exits(1, {"cmake --fresh"}));
    CHECK(file_text(old / "lib64/libcudart.so.13") == library);
    CHECK(file_text(box / "a/.minictk/cuda/include/cuda.h") == "12.8.1");
    CHECK(fs::last_write_time(box / "a/.minictk/cuda/include/cuda.h") > earlier_build());

    write("a", {"nvcc"}, shared);
    fetched();
    CHECK(toolkit("a") == old);
    CHECK(fetched().empty());
    CHECK(snapshot(old).without("include/cuda.h") == before);
    CHECK(fs::last_write_time(old / "include/cuda.h") > earlier_build());
    CHECK(run("a", {"verify"}) == exits(0));
    CHECK(run("a", {"env"}).err.empty());
}

TEST_CASE_METHOD(Builds, "a kill while a release is retired leaves none that builds could use",
                 "[builds][kills]") {
    for (unsigned step = 1; step <= 2; ++step) {
        write("a", {"nvcc"}, shared, "12.8.1");
        const auto newer = toolkit("a");
        write("a", {"nvcc"}, shared);
        const auto old = toolkit("a");
        write("a", {"nvcc"}, shared, "12.8.1");
        CHECK(run("a", {"env"}, {.env = {{"MINICTK_TEST_CRASH_AT_STEP", std::to_string(step)}}}).exit_code !=
              0);
        CHECK(toolkit("a") == newer);
        CHECK_THAT(file_text(old / "include/cuda.h"), contains("#error"));
    }
}

TEST_CASE_METHOD(Builds, "runs that change the release at once all get it", "[builds]") {
    for (const auto* version : {"13.0.2", "12.8.1", "13.0.2"}) {
        write("a", {"nvcc"}, shared, version);
        std::vector<std::unique_ptr<Process>> runs;
        for (int i = 0; i < 6; ++i) runs.push_back(box.start({"run", "--", "nvcc"}, in("a")));
        for (const auto& one : runs) {
            const auto result = one->wait();
            CAPTURE(result);
            CHECK(result.out == version + std::string("\n"));
        }
    }
}

TEST_CASE_METHOD(Builds, "an own copy's files are newer than any earlier build", "[builds]") {
    write("a", {"nvcc"}, own_copy);
    const auto root = toolkit("a", {.env = {{"SOURCE_DATE_EPOCH", "315532800"}}});
    CHECK(fs::last_write_time(root / "include/cuda_nvcc.h") > earlier_build());
    CHECK_FALSE(present(box / "a/.minictk"));
}

TEST_CASE_METHOD(Builds, "built files that record no headers are out of date after a change of release",
                 "[builds]") {
    const auto* kind = GENERATE(shared, own_copy);
    write("a", {"nvcc"}, kind);
    toolkit("a");
    const Strings stale{".build/a.o", "app", "compare.ptx", "libk.a", "out/kernel.o"};
    const Strings others{"main.cu",   "tool",      "build/CMakeCache.txt",
                         "build/c.o", ".venv/d.o", "inner/minictk.toml",
                         "inner/e.o", "vendor/f.a"};
    for (const auto* link : {"out", "vendor"}) {
        fs::create_directories(box / "scratch" / link);
        fs::create_directory_symlink(box / "scratch" / link, box / "a" / link);
    }
    fs::create_directory_symlink(".", box / "scratch/out/build");
    for (const auto& name : stale + others) {
        put_file(box / "a" / name, elf_needing({name == "app" ? "libcudart.so.13" : "libc.so.6"}));
        fs::permissions(box / "a" / name, fs::perms(name == "app" || name == "tool" ? 0755 : 0644));
    }
    const auto is_old = [&](const std::string& name) {
        return fs::last_write_time(box / "a" / name) < earlier_build();
    };
    write("a", {"nvcc", "nvrtc"}, kind);
    toolkit("a");
    CHECK(std::ranges::none_of(stale, is_old));
    write("a", {"nvcc"}, kind, "12.8.1");
    CHECK(run("a", {"env"}) == exits(0, {"may have built them: .build/a.o, app,"}));
    CHECK(std::ranges::all_of(stale, is_old));
    CHECK(std::ranges::none_of(others, is_old));
}

TEST_CASE_METHOD(Builds, "a cache in the project's folder keeps its files' times", "[builds]") {
    write("a", {"nvcc"}, shared);
    const auto result = run("a", {"env", "--cache-dir", "cache"});
    CHECK(result == exits(0));
    CHECK_THAT(result.err, !contains("out of date"));
}

TEST_CASE_METHOD(Builds, "the release header is for projects and --cuda, and can be turned off", "[builds]") {
    write("a", {"nvcc"}, GENERATE(shared, own_copy));
    const auto header = toolkit("a") / ".minictk/release.h";
    CHECK_THAT(file_text(header), contains("__CUDACC_VER_MAJOR__ != 13 || __CUDACC_VER_MINOR__ != 0"));
    CHECK(value_of("NVCC_APPEND_FLAGS", {}, {.env = {{"NVCC_APPEND_FLAGS", "-O2"}}}) ==
          "-O2 --pre-include=" + text(header));
    CHECK(value_of("CCACHE_EXTRAFILES", {}, {.env = {{"CCACHE_EXTRAFILES", "/mine"}}}) ==
          "/mine:" + text(header));
    CHECK_THAT(value_of("NVCC_APPEND_FLAGS", {"--cuda", "12.8.1", "-c", "cudart"}), contains("release.h"));
    CHECK(value_of("NVCC_APPEND_FLAGS", {}, {.env = {{"MINICTK_ALLOW_OTHER_NVCC", "1"}}}) == "none");
    REQUIRE(run("a", {"install", "-p", "named"}) == exits(0));
    CHECK(value_of("NVCC_APPEND_FLAGS", {"-p", "named"}) == "none");
}

TEST_CASE_METHOD(Builds, "a toolkit's path stays text in the flags, or is refused", "[builds]") {
    write("a", {"nvcc"}, shared);
    CHECK_THAT(value_of("NVCC_APPEND_FLAGS", {"--cache-dir", text(box / "a b")}),
               contains("=\"" + text(box / "a b")));
    CHECK(run("a", {"env", "--cache-dir", text(box / "$(a)")}) ==
          exits(1, {"nvcc cannot be given", "MINICTK_ALLOW_OTHER_NVCC"}));
}

TEST_CASE_METHOD(Builds, "the stubs are for linking only", "[builds]") {
    write("a", {"nvcc"}, shared);
    const auto root = text(toolkit("a"));
    CHECK(value_of("LIBRARY_PATH", {}, {.env = {{"LIBRARY_PATH", "/mine"}}}) ==
          "/mine:" + root + "/lib64/stubs");
    CHECK_THAT(value_of("LD_LIBRARY_PATH"), !contains("stubs"));
    put_file(box / "driver/libcuda.so.1", "");
    CHECK(value_of("LDFLAGS", {}, {.env = {{"LD_LIBRARY_PATH", text(box / "driver")}}}) == "none");
}

TEST_CASE_METHOD(Builds, "GPUs are spelt for CMake and for PyTorch", "[builds]") {
    write("a", {"nvcc"},
          R"(gpus = ["V100", "8.0", "90a", "80-real", "8.6+PTX", "sm_89 12.0", "75-virtual;a100"])",
          "12.8.1");
    CHECK(value_of("CUDAARCHS") == "70;80;90a;80-real;86;89;120;75-virtual");
    CHECK(value_of("TORCH_CUDA_ARCH_LIST") == "7.0;8.0;9.0a;8.6+PTX;8.9;12.0;7.5+PTX");
    CHECK(value_of("CUDAARCHS", {"--gpu", "h100"}) == "90");
    write("a", {"nvcc"}, "gpus = 'h100'\n[env]\nCUDAARCHS = 'native'\n", "12.8.1");
    CHECK(value_of("CUDAARCHS") == "native");
    CHECK(value_of("TORCH_CUDA_ARCH_LIST") == "9.0");
}

TEST_CASE_METHOD(Builds, "a GPU that the release cannot build for is an error that names a release",
                 "[builds]") {
    const std::map<std::string, Strings> rows{{"v100", {"13.0.2", "use CUDA 12.9"}},
                                              {"b300", {"12.8.1", "use CUDA 12.9"}},
                                              {"100f", {"12.8.1", "use CUDA 12.9"}},
                                              {"80a", {"13.0.2", "no release"}},
                                              {"v200", {"13.0.2", "is not a GPU"}}};
    for (const auto& [gpu, row] : rows) {
        write("a", {"nvcc"}, "gpus = ['" + gpu + "']\n", row[0]);
        for (const auto* command : {"env", "install", "lock"})
            CHECK(run("a", {command}) == exits(2, {"minictk.toml, line 3", row[1]}));
        CHECK(box.run({"init", row[0], "--gpu", gpu}) == exits(2, {row[1]}));
        CHECK(box.run(served({"env", "--cuda", row[0], "--gpu", gpu})) == exits(2, {row[1]}));
    }
    CHECK(names_in(box / "a") == Strings{"minictk.toml"});
    CHECK(names_in(box.cache() / "toolkits-v1").empty());
}

TEST_CASE_METHOD(Builds, "init writes a shared project with its GPUs, unless it is given a prefix",
                 "[builds]") {
    REQUIRE(box.run({"init", "12.8.1", "--gpu", "v100,90a"}) == exits(0));
    CHECK(file_text(box.work() / "minictk.toml") ==
          "cuda = \"12.8.1\"\ngpus = [\"v100\", \"90a\"]\nshared = true\n");
    REQUIRE(box.run({"init", "12.8.1", "-p", "cuda_toolkit", "--force"}) == exits(0));
    CHECK(file_text(box.work() / "minictk.toml") == "cuda = \"12.8.1\"\n");
}

TEST_CASE_METHOD(Builds, "the project's link is hidden from git, and a read-only checkout goes without",
                 "[builds]") {
    write("a", {"nvcc"}, shared);
    const auto launch = ordinary_user(box);
    const auto root = toolkit("a", launch);
    CHECK(fs::read_symlink(box / "a/.minictk/cuda") == root);
    CHECK(file_text(box / "a/.minictk/.gitignore") == "*\n");
    fs::remove_all(box / "a/.minictk");
    fs::permissions(box / "a", fs::perms(0555));
    const auto result = run("a", {"run", "--", "nvcc"}, launch);
    fs::permissions(box / "a", fs::perms(0755));
    CHECK(result.out + result.err == "13.0.2\n");
}

TEST_CASE_METHOD(Builds, "prune keeps the current toolkit of a project that exists, and names the others",
                 "[builds]") {
    write("a", {"nvcc"}, shared, "12.8.1");
    const auto left = toolkit("a");
    for (const auto* project : {"a", "b"}) write(project, {"nvcc"}, shared);
    const auto kept = toolkit("a");
    const auto orphan = toolkit("b");
    fs::remove_all(box / "b");
    CHECK(
        box.run({"cache", "prune", "--older-than", "0"}) ==
        exits(0, {"removed CUDA 12.8.1 of " + text(box / "a"), "removed CUDA 13.0.2 of " + text(box / "b")}));
    CHECK((present(kept / "bin/nvcc") && !present(left.parent_path()) && !present(orphan)));
}

TEST_CASE_METHOD(Builds, "doctor finds another CUDA's files in a build folder", "[builds]") {
    write("a", {"nvcc"}, shared);
    const auto root = text(toolkit("a"));
    const auto other = text(box / "other");
    for (const auto* name :
         {"bin/nvcc", "include/cuda.h", "include/cufft.h", "lib/libcufft.so", "lib/libcuda.so"})
        put_file(box / "other" / name, "");
    // The finding's state, text and hint, for a build folder with these files.
    const auto verdict = [&](const std::string& cache, const std::map<std::string, std::string>& files = {}) {
        fs::remove_all(box / "a/build");
        put_file(box / "a/build/CMakeCache.txt",
                 "CUDAToolkit_INCLUDE_DIR:PATH=" + root + "/include\r\n" + cache);
        for (const auto& [name, content] : files) put_file(box / "a/build" / name, content);
        const auto result = run("a", {"doctor", "--for", "build", "--json"});
        for (const auto& finding : JsonView::parse(result.out, "doctor", "").at("findings").items()) {
            if (finding.string_at("check") != "build") continue;
            return finding.string_at("state") + ' ' + finding.string_at("text") + ' ' +
                   finding.string_at("hint");
        }
        return result.err;
    };
    const auto library = "CUDA_cufft_LIBRARY:FILEPATH=" + other + "/lib/libcufft.so\n";
    const auto adds_cufft = Catch::Matchers::Matches("problem.*`minictk add libcufft`.*");
    CHECK(verdict("CUDA_cuda_driver_LIBRARY:FILEPATH=" + other + "/lib/libcuda.so\n").starts_with("ok"));
    CHECK(verdict(library, {{"build.ninja", "build app: link app.o " + root + "/lib64/libcudart.so\n"}})
              .starts_with("ok"));
    CHECK_THAT(verdict(library), adds_cufft);
    CHECK_THAT(verdict(library, {{"build.ninja", "build app: link " + other + "/lib/libcufft.so\n"}}),
               adds_cufft);
    CHECK_THAT(verdict("", {{"sub/a.o.d", "a.o: a.c \\\n " + other + "/include/cufft.h\n"}}), adds_cufft);
    CHECK_THAT(verdict("", {{"libapp.so", elf_needing({"libcufft.so.12"})}}), adds_cufft);
    for (const auto& line :
         {"CMAKE_CUDA_COMPILER:FILEPATH=" + other + "/bin/nvcc", "MY_INCLUDE_DIR:PATH=" + other + "/include"})
        CHECK_THAT(verdict(line), contains("problem") && contains(other) && !contains("minictk add"));
    CHECK_THAT(run("a", {"doctor"}, {.env = {{"CPATH", other + "/include"}}}).out,
               contains("warning  another CUDA"));
}

TEST_CASE_METHOD(Builds, "a modulefile keeps its values as text", "[builds]") {
    write("a", {"nvcc"}, "[env]\nMINE = '[exec x] $y \"z\"'\n");
    CHECK_THAT(run("a", {"env", "--shell", "modulefile"}).out,
               contains("#%Module\n") && contains(R"(setenv MINE "\[exec x\] \$y \"z\"")") &&
                   contains("prepend-path PATH \"" + text(toolkit("a") / "bin")));
}

}  // namespace minictk::test
