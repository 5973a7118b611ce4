#include "base/text/text.hpp"
#include "support/all.hpp"
#include "support/elf.hpp"
#include "support/served.hpp"

namespace minictk::test {
namespace {

struct TreeInShell : Served {
    TreeInShell() {
        for (const auto* version : {"12.8.1", "13.0.2"}) {
            auto release = MockRelease::toolkit(version);
            release.add("libcufft");
            box.publish(release);
        }
    }

    void put(const std::string& path, const std::string& bytes) const { put_file(box.work() / path, bytes); }
    /// Runs shell code, in which `minictk` is the program under test.
    Result shell(const std::string& code) const {
        const auto launch =
            box.complete({.env = {{"MINICTK_BASE_URL", server.url()},
                                  {"PATH", text(program().parent_path()) + ":/usr/bin:/bin"}}});
        return Process("/bin/sh", {"-c", code}, launch).wait();
    }
    Result add_log(const std::string& log) const {
        put_file(box / "log", log);
        return shell("minictk add - < ../log");
    }
    [[nodiscard]] std::string toml() const { return file_text(box.work() / "minictk.toml"); }

    std::string nvcc_only = "cuda = \"13.0.2\"\ncomponents = [\"nvcc\"]\n";
};

}  // namespace

TEST_CASE_METHOD(TreeInShell, "what git ignores is no source", "[source trees]") {
    if (shell("git init -q").exit_code != 0) SKIP_TEST("git is not installed");
    put(".gitignore", "/made\n*.gen.h\n");
    put("made/a.cu", "");
    put("src/a.gen.h", "#include <cublas_v2.h>\n");
    put("src/a.c", "#include <cufft.h>\n");
    for (const std::string tree : {".", "src"}) {
        REQUIRE(shell("minictk init 13.0.2 --force --for " + tree) == exits(0));
        CHECK_THAT(toml(), contains("[\"libcufft\"]"));
    }
    // A folder that is named is read, even if git ignores it.
    REQUIRE(shell("minictk init 13.0.2 --force --for made") == exits(0));
    CHECK_THAT(toml(), contains("[\"cuda_nvcc\"]"));
    CHECK(shell("PATH=${PATH%%:*} minictk init 13.0.2 --force --for .") == exits(0, {"git is not on PATH"}));
    CHECK_THAT(toml(), contains("libcublas"));
}

TEST_CASE_METHOD(TreeInShell, "link loops and FIFOs in a tree cost a note at most", "[source trees]") {
    put_file(box / "elsewhere/linked.h", "#include <cufft.h>\n");
    REQUIRE(shell("ln -s . here; ln -s loop.cu loop.cu; ln -s gone gone.cu; mkfifo pipe.cu; ln -s "
                  "../elsewhere ../elsewhere/linked.h .") == exits(0));
    CHECK(shell("minictk init 13.0.2 --for .") == exits(0, {"not following the link"}));
    CHECK_THAT(toml(), contains("[\"libcufft\"]"));
}

TEST_CASE_METHOD(TreeInShell, "a source tree goes together with a Python environment", "[source trees]") {
    put("a.cpp", "#include <cufft.h>\n");
    put(".venv/bin/python", "");
    put(".venv/lib/python3.12/site-packages/torch/version.py", "cuda = '12.8'");
    REQUIRE(shell(std::string("minictk init --for .") + GENERATE("", " --for .venv")) == exits(0));
    CHECK_THAT(toml(), contains("python = \".venv\""));
    CHECK_THAT(toml(), contains("components = [\"libcufft\"]"));
    CHECK_THAT(shell("minictk add --for .").out, contains("Nothing to add"));
}

TEST_CASE_METHOD(TreeInShell, "a program that was built in a tree tells only a version that is not named",
                 "[source trees]") {
    const auto app = elf_needing({"libcublas.so.12"}, "", native_platform().name == "linux-64" ? 62 : 183);
    put("a.cpp", "#include <cufft.h>\n");
    put("app", app);
    REQUIRE(shell("minictk init 13.0.2 --for .") == exits(0));
    CHECK_THAT(toml(), contains("[\"libcufft\"]"));
    REQUIRE(shell("minictk init --force --for .") == exits(0, {"built for CUDA 12"}));
    CHECK_THAT(toml(), contains("[\"libcufft\", \"libcublas.so.12\"]"));
    // A folder of programs is no source tree for having headers.
    put("dist/bin/app", app);
    put("dist/include/app.h", "#include <cufft.h>\n");
    REQUIRE(shell("minictk init 12.8.1 --force --for dist") == exits(0));
    CHECK_THAT(toml(), contains("[\"libcublas.so.12\"]"));
}

TEST_CASE_METHOD(TreeInShell, "add - adds every component whose file a log misses", "[source trees]") {
    put("minictk.toml", nvcc_only);
    std::string log = "-- Could NOT find NCCL (missing: NCCL_LIBRARY)\r\nall\r\n>>>>>>> step 2\r\n";
    for (int i = 0; i < 6000; ++i) log += fmt::format("[{}/6000] nvcc -lcusolver -c a.cu\r\n", i);
    log +=
        "#9 0.4 a.cu:1:10: \x1B[01;31m\x1B[Kfatal error: \x1B[m\x1B[Kcufft.h: No such file or directory\r\n"
        "ld: warning: libcuda.so.1, needed by a.so, not found\r\n"
        "/usr/bin/ld: cannot find -lcublas: No such file or directory\r\n";
    const auto is_utf16 = GENERATE(false, true);
    if (is_utf16) log = replace_all(log, ">>>>>>>", "");
    const auto result = add_log(is_utf16 ? encode_text(log, "\xFF\xFE") : log + '\0');
    CHECK(result == exits(0, {"NVIDIA's driver"}));
    CHECK_THAT(result.out, contains("line 6004"));
    CHECK(toml() == "cuda = \"13.0.2\"\ncomponents = [\"nvcc\", \"libcublas\", \"libcufft\"]\n");
    CHECK(add_log(log) == exits(0, {"minictk run"}));
}

TEST_CASE_METHOD(TreeInShell, "add takes a library as the linker names it", "[source trees]") {
    put("minictk.toml", nvcc_only);
    // The mock has no such file, which shows that the name was read as a library of cuRAND's.
    CHECK(shell("minictk -q add -lcurand") == exits(2, {"libcurand"}));
}

TEST_CASE_METHOD(TreeInShell, "add - changes nothing for a log that misses nothing", "[source trees]") {
    put("minictk.toml", nvcc_only);
    CHECK(add_log("") == exits(2, {"is empty"}));
    CHECK(add_log("cublas\na.c:1:10: fatal error: zlib.h: No such file\n") ==
          exits(2, {"nothing was added"}));
    CHECK(add_log("nvcc fatal : Unsupported gpu architecture 'compute_120'\n") ==
          exits(2, {"12.8 or later"}));
    CHECK(add_log("app: error while loading shared libraries: libcublas.so.12: cannot open\n") ==
          exits(0, {"CUDA 13.0.2 has another version of that library"}));
    CHECK(shell("touch a.log; minictk add a.log; code=$?; rm a.log; exit $code") == exits(2, {"add - <"}));
    CHECK(shell("minictk add --for nope") == exits(2, {"nope does not exist"}));
    CHECK(shell("yes | minictk add -") == exits(2, {"64 MiB"}));
    CHECK(toml() == nvcc_only);
    CHECK(names_in(box.work()) == Strings{"minictk.toml"});
}

TEST_CASE_METHOD(TreeInShell, "add - adds to a toolkit that has no project", "[source trees]") {
    REQUIRE(install({"-c", "nvcc"}) == exits(0));
    REQUIRE(add_log("  Target \"a\" links to:\n\n    CUDA::cufft\n\n  but the target was not found.\n") ==
            exits(0));
    CHECK(is_among("libcufft", box.installed()));
}

}  // namespace minictk::test
