#include "base/text/text.hpp"
#include "support/all.hpp"
#include "support/served.hpp"

namespace minictk::test {
namespace {

struct InProject : Served {
    InProject() {
        for (const auto* version : {"12.8.0", "13.0.2"}) box.publish(small_release(version, keys));
        std::filesystem::create_directories(box.work() / "src/deep");
    }

    [[nodiscard]] Launch launch() const {
        return {.env = {{"MINICTK_BASE_URL", server.url()}}, .cwd = box.work() / "src/deep"};
    }
    /// From a subfolder.
    Result run(const Strings& arguments) const { return box.run(arguments, launch()); }
    void write(const std::string& text) const { put_file(box.work() / "minictk.toml", text); }
    [[nodiscard]] std::string lock_text() const { return file_text(box.work() / "minictk.lock"); }

    Strings keys{"linux-x86_64", "linux-sbsa", "windows-x86_64"};
    std::string nvrtc = "cuda = \"12.8\"\ncomponents = [\"nvrtc\"]\n";
};

}  // namespace

TEST_CASE_METHOD(InProject, "init writes a file that the other commands use from any subfolder",
                 "[project]") {
    const Strings init{"init",
                       "13.0",
                       "-c",
                       "nvrtc,cublas",
                       "--files",
                       "build",
                       "-p",
                       "tools/cuda",
                       "--host-platform",
                       "linux-64,linux-aarch64",
                       "--host-platform",
                       "win-64"};
    REQUIRE(box.run(init) == exits(0));
    CHECK(file_text(box.work() / "minictk.toml") ==
          "cuda = \"13.0\"\ncomponents = [\"nvrtc\", \"cublas\"]\nplatforms = [\"linux-64\", "
          "\"linux-aarch64\", \"win-64\"]\n"
          "files = \"build\"\nprefix = \"tools/cuda\"\n");
    CHECK(box.run(init) == exits(1, {"--force"}));

    CHECK(run({"install", "--dry-run"}) == exits(0));
    CHECK(run({"mirror", "--dry-run", "-o", text(box.work() / "copy")}).out.starts_with("6 archives"));
    CHECK(names_in(box.work()) == Strings{"minictk.toml", "src"});
    REQUIRE(run({"install"}) == exits(0));
    CHECK(box.installed(box.work() / "tools/cuda") == Strings{"cuda_nvrtc", "libcublas"});
    CHECK(file_text(box.work() / "tools/cuda/.gitignore") == "*\n");
    CHECK(run({"verify"}) == exits(0));
    CHECK(run({"cache-key"}).out == run({"cache-key", "--lock", text(box.work() / "minictk.lock")}).out);
    REQUIRE(run({"mirror", "-o", text(box / "copy")}) == exits(0));
    CHECK(names_in(box / "copy/libcublas").size() == 3);
    CHECK(names_in(box.work() / "src/deep").empty());
    CHECK(run({"install", "-c", "cupti"}) == exits(2, {"minictk.toml", "--components"}));
}

TEST_CASE_METHOD(InProject, "init refuses what could never work, and writes nothing", "[project]") {
    CHECK(box.run({"init"}) == exits(2, {"version"}));
    CHECK(box.run({"init", "12-8"}) == exits(2, {"12.8"}));
    CHECK(box.run({"init", "12.8", "-c", "cublsa"}) == exits(2, {"libcublas"}));
    CHECK(box.run({"init", "12.8", "-p", "../cuda"}) == exits(2, {"inside the project"}));
    CHECK(box.run({"init", "12.8", "--mirror", "http://me:secret@127.0.0.1/"}) ==
          exits(2, {"MINICTK_MIRROR"}));
    CHECK(names_in(box.work()) == Strings{"src"});
}

TEST_CASE_METHOD(InProject, "env brings the lock file and the toolkit up to date, and then asks no source",
                 "[project]") {
    write(nvrtc);
    REQUIRE(run({"env"}) == exits(0));
    CHECK(box.installed() == Strings{"cuda_nvrtc"});
    server.reset();
    std::filesystem::remove_all(box.cache());
    const auto again = run({"env", "--locked"});
    CHECK(again == exits(0));
    CHECK(again.err.empty());
    CHECK(server.count() == 0);

    write(replace_all(nvrtc, "12.8", "13.0"));
    CHECK(run({"env", "-p", text(box.prefix())}) == exits(0));
    const auto before = snapshot(box.work());
    auto named = launch();
    named.env["MINICTK_PREFIX"] = text(box.prefix());
    CHECK(box.run({"env"}, named) == exits(2, {"which is CUDA 12.8.0", "is for CUDA 13.0"}));
    for (const auto& command :
         {Strings{"lock", "--check"}, Strings{"env", "--locked"}, Strings{"install", "--locked"}})
        CHECK(run(command) == exits(3, {"cuda is 13.0, but was 12.8"}));
    CHECK(snapshot(box.work()) == before);
    CHECK(server.count() == 0);

    REQUIRE(run({"env"}) == exits(0, {"changed cuda_nvrtc from 12.8.0 to 13.0.2", "cmake --fresh"}));
    CHECK(present(box.prefix() / "share/cuda_nvrtc/13.0.2.txt"));
    CHECK(run({"lock", "--check"}) == exits(0));
}

TEST_CASE_METHOD(InProject, "the lock file keeps its versions and content hashes until --update",
                 "[project]") {
    write(nvrtc);
    REQUIRE(run({"lock", "--contents"}) == exits(0));
    box.publish(small_release("12.8.1", keys));
    write("cuda = \"12.x\"\ncomponents = [\"nvrtc\", \"cublas\"]\n");
    REQUIRE(run({"lock"}) == exits(0, {"added libcublas 12.8.0"}));
    CHECK(lines_with(lock_text(), "contents_sha256") == 2);
    REQUIRE(run({"lock", "--update"}) == exits(0, {"changed the release of cuda from 12.8.0 to 12.8.1"}));

    auto republished = small_release("12.8.1", keys);
    republished.release_date = "2026-01-01";
    box.publish(republished);
    write(nvrtc);
    CHECK(run({"lock", "--no-cache"}) == exits(3, {"12.8.1"}));
}

TEST_CASE_METHOD(InProject, "with no platforms in the file, the lock file keeps everyone's", "[project]") {
    write(nvrtc);
    REQUIRE(run({"lock", "--host-platform", "win-64"}) == exits(0));
    REQUIRE(run({"lock", "--host-platform", "linux-aarch64"}) ==
            exits(0, {"added the platform linux-aarch64"}));
    CHECK_THAT(lock_text(), contains("win-64"));
    write(nvrtc + "platforms = [\"linux-aarch64\"]\n");
    CHECK(run({"install", "--host-platform", "win-64"}) == exits(2, {"add \"win-64\" to its platforms"}));
    CHECK(run({"lock"}) == exits(0, {"removed the platform win-64"}));
}

TEST_CASE_METHOD(InProject, "a lock file with a merge conflict stops all but lock", "[project]") {
    write(nvrtc);
    put_file(box.work() / "minictk.lock", "<<<<<<< HEAD\n{}\n=======\n>>>>>>> theirs\n");
    CHECK(run({"env"}) == exits(1, {"conflict"}));
    CHECK(run({"lock"}) == exits(0, {"could not be read"}));
    CHECK(run({"env"}) == exits(0));
}

TEST_CASE_METHOD(InProject, "the project's file gives the same lock file however it was saved", "[project]") {
    write("cuda = \"12.8\"\ncomponents = [\"nvrtc\", \"cublas\"]\n");
    REQUIRE(run({"lock"}) == exits(0));
    const auto expected = lock_text();
    const std::string crlf = "# ours\r\ncuda = '12.8'\r\ncomponents = \"cuBLAS, nvrtc\"\r\n";
    std::string utf16 = "\xFF\xFE";
    for (const char c : crlf) utf16 += {c, '\0'};
    for (const auto& text : {crlf, "\xEF\xBB\xBF" + crlf, utf16}) {
        write(text);
        std::filesystem::remove(box.work() / "minictk.lock");
        REQUIRE(run({"lock"}) == exits(0));
        CHECK(lock_text() == expected);
    }
}

TEST_CASE_METHOD(InProject, "a mistake in the project's file is refused with its line", "[project]") {
    const std::map<std::string, Strings> mistakes{
        {"\ncuda = 12.10\n", {"line 2", "quotes"}},
        {"cuda = 12.8.1\n", {"line 1", "quotes"}},
        {"cuda = \"auto\"\n", {"line 1", "name a version"}},
        {nvrtc + "target_platforms = []\n", {"line 3", "did you mean 'target-platforms'"}},
        {nvrtc + "with = [9]\n", {"line 3", "with must be text"}},
        {nvrtc + "prefix = \"..\"\n", {"inside the project"}},
        {nvrtc + "prefix = \".\"\n", {"inside the project"}},
        {"components = []\n", {"no version"}}};
    for (const auto& [text, phrases] : mistakes) {
        write(text);
        CHECK(run({"env"}) == exits(2, phrases));
    }
    CHECK(names_in(box.work()) == Strings{"minictk.toml", "src"});
}

TEST_CASE_METHOD(InProject, "a project's mirror folder starts at its file, and pins hold for it",
                 "[project]") {
    write("cuda = \"13.0.2\"\ncomponents = \"nvrtc\"\nmirrors = [\"../source\"]\n");
    const Launch below{.cwd = box.work() / "src/deep"};
    CHECK(box.run({"install", "--offline"}, below) == exits(3, {"pin"}));
    CHECK(box.run(
              {"install", "--offline", "--manifest-sha256", small_release("13.0.2", keys).manifest_sha256()},
              below) == exits(0));
}

TEST_CASE_METHOD(InProject, "eight runs at once in a fresh project all succeed", "[project]") {
    write(nvrtc);
    std::vector<std::unique_ptr<Process>> runs(8);
    for (auto& process : runs) process = box.start({"env"}, launch());
    for (const auto& process : runs) CHECK(process->wait() == exits(0));
    CHECK(fetched() == Strings{"cuda_nvrtc"});
    CHECK(names_in(box.work()) == Strings{"cuda_toolkit", "minictk.lock", "minictk.toml", "src"});
}

TEST_CASE_METHOD(InProject, "the action uses a project, and empties none of its folders", "[project]") {
    write(nvrtc + "prefix = \"src\"\n");
    put_file(box.work() / "src/main.cu", "mine");
    Launch step{.env = {{"MINICTK_BASE_URL", server.url()},
                        {"INPUT_CUDA_PATH", "./cuda_toolkit"},
                        {"GITHUB_ENV", text(box / "env")},
                        {"GITHUB_PATH", text(box / "path")},
                        {"GITHUB_OUTPUT", text(box / "output")}}};
    CHECK(box.run({"action", "install"}, step) == exits(1, {"main.cu"}));
    auto with_version = step;
    with_version.env["INPUT_CUDA_PATH"] = "";
    with_version.env["INPUT_CUDA_VERSION"] = "13.0.2";
    with_version.env["INPUT_CUDA_COMPONENTS"] = "nvrtc";
    CHECK(box.run({"action", "install"}, with_version) == exits(0));
    CHECK(present(box.prefix() / "include/cuda_nvrtc.h"));
    CHECK(file_text(box.work() / "src/main.cu") == "mine");
    write(nvrtc + "prefix = \"cuda\"\n");
    REQUIRE(box.run({"action", "install"}, step) == exits(0));
    CHECK(box.installed(box.work() / "cuda") == Strings{"cuda_nvrtc"});
    write("cuda = \"13.0\"\n");
    step.env["INPUT_LOCKED"] = "true";
    CHECK(box.run({"action", "install"}, step) == exits(3, {"is out of date"}));
}

TEST_CASE_METHOD(InProject, "add names each component once, and leaves nothing else behind", "[project]") {
    write(nvrtc);
    CHECK(json(run({"add", "cublas", "nvrtc", "--json"})).at("components").strings() ==
          Strings{"nvrtc", "cublas"});
    CHECK(run({"add", "cublsa"}) == exits(2, {"libcublas"}));
    CHECK(names_in(box.work()) == Strings{"cuda_toolkit", "minictk.lock", "minictk.toml", "src"});
}

}  // namespace minictk::test
