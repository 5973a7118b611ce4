#include "cli/safety/workspace.hpp"
#include "model/formats/documents.hpp"
#include "spec/releases.hpp"

using namespace minictk;
using namespace minictk::test;

namespace {

/// A project "p" that lists CUDA 13.0 and 12.8. The server also has 12.4.1, which it does not list.
struct TwoReleases : Workspace {
    TwoReleases() {
        box.publish(MockRelease::toolkit("12.4.1"));
        list(R"(["13.0", "12.8"])");
    }

    void list(const std::string& versions, const std::string& more = shared) const {
        put_file(project_file("p"), fmt::format("cuda = {}\ncomponents = [\"nvrtc\"]\n{}", versions, more));
    }
    /// The variables that `env` gives.
    [[nodiscard]] JsonView env(const Strings& flags = {}, const Launch& launch = {}) const {
        return json(run("p", Strings{"env", "--json"} + flags, launch));
    }
    [[nodiscard]] std::string release(const Strings& flags = {}, const Launch& launch = {}) const {
        return env(flags, launch).string_at("MINICTK_RELEASE");
    }
    [[nodiscard]] Strings locked() const {
        Strings releases;
        for (const auto& entry : formats::read_lock_file(file_text(lock_file("p")), "test"))
            releases.push_back(entry.cuda().label());
        return releases;
    }
};

Launch with(const std::string& name, const std::string& value) {
    return {.env = {{name, value}}};
}

}  // namespace

TEST_CASE_METHOD(TwoReleases, "every spelling of a listed release selects it, with the project's settings") {
    const std::string place = GENERATE(shared, own_copy);
    list(R"(["13.0", "12.8"])",
         place + "[env]\nMINE = \"yes\"\nTOOLS = \".minictk/cuda/bin\"\n" +
             fmt::format("FLAGS = \"-I.minictk/cuda/include -DAT={} x/.minictk/cuda\"\n",
                         text(box / "p/.minictk/cuda")));
    const auto usual = env();
    CHECK(usual.string_at("MINICTK_RELEASE") == "13.0.2");
    CHECK(usual.string_at("TOOLS") == usual.string_at("CUDA_PATH") + "/bin");
    CHECK(locked() == Strings{"13.0.2", "12.8.1"});
    const auto lock = file_text(lock_file("p"));

    for (const auto* version : {"12.8", "12.8.1", "12.x", "v12.8"}) {
        CAPTURE(version);
        const auto other = env({"--locked", "--cuda", version});
        CHECK(other.string_at("MINICTK_RELEASE") == "12.8.1");
        CHECK(other.string_at("MINE") == "yes");
        CHECK(other.string_at("TOOLS") == other.string_at("CUDA_PATH") + "/bin");
        CHECK(other.string_at("FLAGS") ==
              fmt::format("-I{0}/include -DAT={0} x/.minictk/cuda", other.string_at("CUDA_PATH")));
        CHECK(box.installed(other.string_at("CUDA_PATH")) == Strings{"cuda_nvrtc"});
        CHECK(release({"--locked"}, with("MINICTK_CUDA", version)) == "12.8.1");
    }
    CHECK(release({"--cuda", "13.0"}, with("MINICTK_CUDA", "12.8")) == "13.0.2");
    CHECK(release({"--cuda", "auto", "--driver", "570"}) == "12.8.1");
    CHECK(json(run("p", {"install", "12.8", "--json"})).string_at("version") == "12.8.1");
    CHECK(json(run("p", {"list", "--cuda", "12.8", "--json"})).string_at("version") == "12.8.1");
    CHECK(run("p", {"verify", "--cuda", "12.8"}) == exits(0));
    put_file(box / "p/build/CMakeCache.txt", "");
    CHECK_THAT(run("p", {"doctor", "--cuda", "12.8", "--for", "build", "--json"}).out,
               contains(env({"--cuda", "12.8"}).string_at("CUDA_PATH")));

    // The default release is untouched: it is not retired, and the link still leads to it.
    CHECK(run("p", {"verify"}) == exits(0));
    CHECK(box.installed(usual.string_at("CUDA_PATH")) == Strings{"cuda_nvrtc"});
    if (place == shared) CHECK(fs::read_symlink(box / "p/.minictk/cuda") == usual.string_at("CUDA_PATH"));
    CHECK(file_text(lock_file("p")) == lock);
}

TEST_CASE_METHOD(TwoReleases, "a release that is not listed gets the settings, and is not locked") {
    const std::string versions = GENERATE(R"(["13.0", "12.8"])", R"("13.0")");
    list(versions);
    const auto first = run("p", {"env", "--json", "--cuda", "12.4"});
    CHECK(first == exits(0, {"does not list CUDA 12.4.1"}));
    CHECK(box.installed(json(first).string_at("CUDA_PATH")) == Strings{"cuda_nvrtc"});
    CHECK_FALSE(present(lock_file("p")));
    CHECK(run("p", {"env", "--cuda", "12.4", "--locked"}) == exits(3, {"12.4 is not locked"}));
    CHECK(run("p", {"list", "--cuda", "12.4"}) == exits(2, {"does not list CUDA 12.4"}));
    CHECK(run("p", {"env", "--cuda", "12"}) == exits(2, {"error: '12' is an incomplete"}));
    CHECK(run("p", {"env", "--locked"}, with("MINICTK_CUDA", "banana")) ==
          exits(2, {"MINICTK_CUDA: 'banana' is not"}));
    CHECK(run("p", {"env", "--cuda", "12.4", "-c", "cupti"}) == exits(0, {"not those of"}));
}

TEST_CASE_METHOD(TwoReleases, "a selected release is never swapped for the one that its entry locks") {
    list(R"(["13.0", "12.x"])");
    // The newest pinned CUDA 12 is not at the server, so the entry comes to 12.8.1.
    const auto newest = spec::release_version(cuda_product, "12.x", formats::builtin_pins());
    CHECK(run("p", {"env", "--cuda", newest.label()}) == exits(3, {"is locked at CUDA 12.8.1"}));
}

TEST_CASE_METHOD(TwoReleases, "minictk inside a selected release stays with it, but only in that project") {
    write("q", {"nvrtc"}, shared);
    const auto inside = [&](const std::string& script, const Launch& launch = {}) {
        return run("p", {"run", "--cuda", "12.8", "--", "sh", "-c", script, text(program())}, launch).out;
    };
    const std::string print = " -- printenv MINICTK_RELEASE";
    CHECK(inside("$0 run --locked" + print) == "12.8.1\n");
    CHECK(inside("$0 run" + print, with("MINICTK_CUDA", "13.0")) == "12.8.1\n");
    CHECK(inside("$0 run --cuda 13.0 -- $0 run" + print) == "13.0.2\n");
    CHECK(inside("cd ../q && $0 run" + print) == "13.0.2\n");
    CHECK(inside("eval \"$($0 env --unset)\" && $0 run" + print) == "13.0.2\n");
}

TEST_CASE_METHOD(TwoReleases, "the action's cuda-version selects an entry for the later steps") {
    REQUIRE(run("p", {"lock"}) == exits(0));
    REQUIRE(action("p", {{"INPUT_CUDA_VERSION", "12.8"},
                         {"INPUT_LOCKED", "true"},
                         {"INPUT_CUDA_PATH", "./cuda_toolkit"}}) == exits(0));
    CHECK_THAT(file_text(box / "output"), contains("cuda-version=12.8.1\ncomponents=cuda_nvrtc\n"));
    CHECK_THAT(file_text(box / "env"), contains("MINICTK_SELECTED=12.8@"));
}

TEST_CASE_METHOD(TwoReleases, "add, remove, lock and mirror serve every entry") {
    const auto selected = with("MINICTK_CUDA", "12.8");
    REQUIRE(run("p", {"lock"}, selected) == exits(0));
    CHECK(locked() == Strings{"13.0.2", "12.8.1"});
    REQUIRE(run("p", {"add", "cublas"}) == exits(0, {"added libcublas 12.8.1 (for CUDA 12.8.1)"}));
    REQUIRE(run("p", {"mirror", "-o", "copy", "--pack"}, selected) == exits(0));
    for (const auto* version : {"13.0", "12.8"}) {
        const Strings from_copy{
            "--locked",    "--cuda",           version, "--base-url", text(box / "p/copy"),
            "--cache-dir", text(box / "empty")};
        CHECK(is_among("libcublas", box.installed(env(from_copy).string_at("CUDA_PATH"))));
    }
    REQUIRE(run("p", {"remove", "cublas"}) == exits(0));
    CHECK(box.installed(env({"--locked"}, selected).string_at("CUDA_PATH")) == Strings{"cuda_nvrtc"});

    const auto from_file = [&](const Strings& flags) {
        return run("p", Strings{"install", "--lock", "minictk.lock", "-p", "out", "--json"} + flags);
    };
    CHECK(json(from_file({})).string_at("version") == "13.0.2");
    CHECK(json(from_file({"--cuda", "12.8"})).string_at("version") == "12.8.1");
    CHECK(from_file({"12.4"}) == exits(2, {"locks CUDA 13.0.2 and 12.8.1, not '12.4'"}));
}

TEST_CASE_METHOD(TwoReleases, "a change to the list keeps the other entries, and retires a dropped release") {
    const Path dropped = env({"--cuda", "12.8"}).string_at("CUDA_PATH");
    list(R"(["12.8", "13.0"])");
    CHECK(run("p", {"lock", "--check"}) == exits(3, {"cuda is 12.8, 13.0, but was 13.0, 12.8"}));
    CHECK(run("p", {"lock", "--offline", "--no-cache"}) == exits(0));
    CHECK(locked() == Strings{"12.8.1", "13.0.2"});

    list(R"(["13.0", "12.4"])");
    CHECK(run("p", {"env"}) == exits(0, {"added CUDA 12.4.1", "removed CUDA 12.8.1"}));
    CHECK_THAT(file_text(dropped / "include/cuda_nvrtc.h"), contains("#error"));
}

TEST_CASE_METHOD(TwoReleases, "list gives the entries before anything is installed") {
    const auto entries = [&] {
        Strings lines;
        for (const auto& entry : json(run("p", {"list", "--json"})).at("entries").items()) {
            lines.push_back(fmt::format("{} {} {}", entry.string_at("cuda"), entry.string_at("locked"),
                                        entry.at("default").boolean()));
        }
        return lines;
    };
    CHECK(entries() == Strings{"13.0  true", "12.8  false"});
    REQUIRE(run("p", {"lock"}) == exits(0));
    CHECK(entries() == Strings{"13.0 13.0.2 true", "12.8 12.8.1 false"});
    REQUIRE(run("p", {"install"}) == exits(0));
    CHECK(entries() == Strings{"13.0 13.0.2 true", "12.8 12.8.1 false"});
}

TEST_CASE_METHOD(TwoReleases, "each release builds for those of the GPUs that it can") {
    list(R"(["13.0", "12.4"])", "gpus = [\"7.0\", \"8.0\", \"10.0\"]\n");
    CHECK(run("p", {"env"}) == exits(0, {"leaving out compute capability 7.0, which CUDA 13.0.2 cannot"}));
    CHECK(env().string_at("CUDAARCHS") == "80;100");
    CHECK(env({"--cuda", "12.4"}).string_at("CUDAARCHS") == "70;80");
    CHECK(run("p", {"env", "--gpu", "7.0"}) == exits(2));
    list(R"(["12.8", "12.4"])", "gpus = [\"3.5\", \"8.0\"]\n");
    CHECK(run("p", {"lock"}) == exits(2, {"line 3", "3.5"}));
}

TEST_CASE_METHOD(TwoReleases, "MINICTK_PREFIX must be of a listed minor version") {
    for (const std::string version : {"12.4.1", "12.8.1"})
        REQUIRE(run("p", {"install", version, "-c", "nvrtc", "-p", text(box / version)}) == exits(0));
    CHECK(release({}, with("MINICTK_PREFIX", text(box / "12.8.1"))) == "12.8.1");
    for (const auto* command : {"env", "list", "doctor"}) {
        CHECK(run("p", {command}, with("MINICTK_PREFIX", text(box / "12.4.1"))) ==
              exits(2, {"which is CUDA 12.4.1", "is for CUDA 13.0, 12.8"}));
    }
    CHECK(run("p", {"env"}, {.env = {{"MINICTK_PREFIX", text(box / "12.8.1")}, {"MINICTK_CUDA", "13.0"}}}) ==
          exits(2, {"MINICTK_CUDA is 13.0"}));
    CHECK(run("p", {"env", "--locked"}, with("MINICTK_PREFIX", text(box / "12.8.1"))) ==
          exits(2, {"is used as it is"}));
    CHECK(release({"-p", text(box / "12.4.1")}) == "12.4.1");
}

TEST_CASE_METHOD(TwoReleases, "what one release built is out of date for the other, until it comes back") {
    REQUIRE(release() == "13.0.2");
    const auto time = [&](const char* file) { return fs::last_write_time(box / "p" / file); };
    for (const auto* file : {"kept.o", "rebuilt.o", "build/13.0.2/own.o", "kernel.cu"})
        put_file(box / "p" / file, "x");
    const auto built = time("kept.o");
    const auto in_own_folder = time("build/13.0.2/own.o");

    CHECK(run("p", {"env", "--cuda", "12.8"}) == exits(0, {"out of date", "kept.o, rebuilt.o"}));
    CHECK(time("kept.o") < built - std::chrono::years(1));
    CHECK(time("build/13.0.2/own.o") == in_own_folder);
    put_file(box / "p/rebuilt.o", "by 12.8");
    CHECK(run("p", {"env", "--cuda", "12.8"}).err.empty());

    REQUIRE(release() == "13.0.2");
    CHECK(time("kept.o") == built);
    CHECK(time("rebuilt.o") < time("kernel.cu"));
}

TEST_CASE_METHOD(TwoReleases, "a file's stamp tells its release, whichever was selected last") {
    REQUIRE(release() == "13.0.2");
    REQUIRE(release({"--cuda", "12.8"}) == "12.8.1");
    // The stamp lies across the border between two reads.
    const auto stamped = [](const std::string& release) {
        return std::string((1 << 20) - 8, 'x') + "minictk: CUDA " + release + '\0';
    };
    for (const std::string file : {"shell.o", "build-12.8/wrong.o", "build-13.0/right.o"})
        put_file(box / "p" / file, stamped("13.0.2"));
    put_file(box / "p/own.o", stamped("12.8.1"));
    put_file(box / "p/solver-12.8/source.o", stamped("12.8.1"));
    CHECK(run("p", {"env", "--cuda", "12.8"}) == exits(0, {"built them: build-12.8/wrong.o, shell.o\n"}));
    CHECK(run("p", {"env"}) == exits(0, {"built them: own.o, solver-12.8/source.o\n"}));
}

TEST_CASE_METHOD(TwoReleases, "with python, the default is the release that the environment is for") {
    list(R"(["13.0", "12.8"])", "shared = true\npython = \".venv\"\n");
    const auto build_for = [&](const std::string& cuda) {
        put_file(box / "p/.venv/pyvenv.cfg", "");
        put_file(box / "p/.venv/lib/python3.12/site-packages/torch/version.py", "cuda = '" + cuda + "'\n");
    };
    build_for("12.8");
    CHECK(release() == "12.8.1");
    CHECK(run("p", {"env", "--cuda", "13.0"}) == exits(0, {"leaving out the Python environment"}));
    CHECK(run("p", {"env", "--cuda", "13.0", "--for", ".venv"}) == exits(2, {"is built for CUDA 12"}));
    build_for("13.0");
    CHECK(release({"--locked"}) == "13.0.2");
    build_for("11.8");
    CHECK(run("p", {"env"}) == exits(2, {"is built for CUDA 11"}));
}

TEST_CASE_METHOD(TwoReleases, "a list of releases can be written by init or by hand, but not wrongly") {
    fs::remove(project_file("p"));
    CHECK(run("p", {"init", "13.0,13.0"}) == exits(2, {"twice"}));
    CHECK(run("p", {"init", "13.0", "12.4"}) == exits(2, {"a comma between the versions"}));
    REQUIRE(run("p", {"init", "13.0, 12.4", "-c", "nvrtc", "--gpu", "v100,b200"}) == exits(0));
    CHECK(file_text(project_file("p")).starts_with("cuda = [\"13.0\", \"12.4\"]\n"));
    list(R"("13.0, 12.8")");
    CHECK(release({"--cuda", "12.8"}) == "12.8.1");
    for (const auto& [versions, cause] : {std::pair("[]", "names no version"),
                                          {R"(["13.0", 12.8])", "put it in quotes"},
                                          {R"(["13.0", "auto"])", "'auto' would give"},
                                          {R"(["13.0", "12"])", "line 1: '12' is an incomplete"}}) {
        list(versions);
        CHECK(run("p", {"lock"}) == exits(2, {cause}));
    }
}
