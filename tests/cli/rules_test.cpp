#include "base/text/text.hpp"
#include "minictk/minictk.hpp"
#include "support/all.hpp"
#include "support/served.hpp"

// What flags, a project and a lock file mean together, for every command.
namespace minictk::test {
namespace {

struct Rules {
    Rules() {
        for (const auto* version : {"12.8.0", "13.0.2"}) box.publish(MockRelease::toolkit(version));
    }

    Result run(const Strings& arguments, std::map<std::string, std::string> variables = {}) const {
        variables.insert({{"MINICTK_BASE_URL", text(box.source())},
                          {"GITHUB_ENV", text(box / "env")},
                          {"GITHUB_PATH", text(box / "path")},
                          {"GITHUB_OUTPUT", text(box / "output")}});
        return box.run(arguments, {.env = variables});
    }
    void write(const std::string& more = "") const {
        put_file(box.work() / "minictk.toml", "cuda = \"12.8.0\"\ncomponents = [\"nvrtc\"]\n" + more);
    }
    /// A copy of the source that lacks cudart's archives.
    [[nodiscard]] std::string partial() const {
        std::filesystem::copy(box.source(), box / "partial", std::filesystem::copy_options::recursive);
        std::filesystem::remove_all(box / "partial/cuda_cudart");
        return text(box / "partial");
    }
    /// Runs the first command that a result's hint gives.
    Result follow(const Result& result, const std::map<std::string, std::string>& variables = {}) const {
        const auto all = result.out + result.err;
        const auto start = all.find("`minictk ", all.find("hint: ")) + 9;
        INFO(result);
        REQUIRE(start > 9);
        return run(split(all.substr(start, all.find('`', start) - start), " '"), variables);
    }

    Sandbox box;
    Path lock_file = box.work() / "minictk.lock";
};

/// The release of the toolkit in a folder; "-" if there is none.
std::string release_in(const Path& folder) {
    return present(folder / "version.json")
               ? JsonView::parse(file_text(folder / "version.json"), "", "").at("cuda").string_at("version")
               : "-";
}

}  // namespace

TEST_CASE("every command means the same by no project, a project and a lone lock file", "[project]") {
    // Each starts with CUDA 13.0.2 in the default folder and in the project's. The project and the lone lock
    // file name 12.8.0. A cell has the exit code, and which of the two folders then holds 12.8.0.
    struct Row {
        std::string command;
        std::array<std::string, 3> cells;  ///< with nothing, in a project, with a lone lock file
    };
    const auto row =
        GENERATE(values<Row>({{"install", {"2", "0 tools", "0 cuda_toolkit"}},
                              {"install --locked", {"2", "0 tools", "0 cuda_toolkit"}},
                              {"install -c cupti", {"2", "2", "2"}},
                              {"install 12.8.0", {"0 cuda_toolkit", "0 tools", "0 cuda_toolkit"}},
                              {"install 12.8.0 --locked", {"2", "2", "2"}},
                              {"install -p cuda_toolkit", {"2", "0 cuda_toolkit", "0 cuda_toolkit"}},
                              {"action install", {"2", "0 tools", "0 cuda_toolkit"}},
                              {"action plan", {"2", "0", "0"}},
                              {"cache-key --locked", {"2", "0", "0"}},
                              {"mirror -o copy --locked", {"2", "0", "0"}},
                              {"mirror -o copy --pack --locked", {"2", "3", "3"}},
                              {"lock", {"2", "0", "0"}},
                              {"lock --check", {"2", "0", "0"}},
                              {"lock --check --contents", {"2", "3", "3"}},
                              {"lock 12.8.0 -c nvrtc --locked", {"3", "2", "0"}},
                              {"lock 13.0.2 --locked", {"3", "2", "3"}},
                              {"lock 13.0.2 -o other.lock", {"0", "0", "0"}},
                              {"env", {"0", "0 tools", "0"}},
                              {"env --locked", {"2", "0 tools", "2"}},
                              {"env -p tools", {"0", "0", "0"}},
                              {"env --cuda 12.8.0", {"0", "0 tools", "0"}},
                              {"env --cuda 12.8.0 -c nvrtc", {"0", "0", "0"}},
                              {"install --cuda 12.8.0", {"0 cuda_toolkit", "0 tools", "0 cuda_toolkit"}},
                              {"list --cuda 12.8.0", {"2", "0", "2"}},
                              {"run -- no-such-program", {"1", "1 tools", "1"}},
                              {"add cupti", {"0", "0 tools", "0"}},
                              {"remove nvrtc", {"0", "2", "0"}},
                              {"remove nvrtc --force", {"0", "0", "0"}},
                              {"verify", {"0", "3", "0"}},
                              {"verify --repair", {"0", "0", "0"}},
                              {"list", {"0", "0", "0"}},
                              {"owner include/cuda_nvrtc.h", {"0", "0", "0"}},
                              {"sbom", {"0", "0", "0"}},
                              {"doctor", {"1", "1", "1"}},
                              {"components 12.8.0", {"0", "0", "0"}},
                              {"init 13.0.2", {"0", "1", "0"}}}));
    for (std::size_t place = 0; place < 3; ++place) {
        CAPTURE(row.command, place);
        const Rules here;
        const auto& work = here.box.work();
        REQUIRE(here.run({"install", "13.0.2", "-c", "nvrtc"}) == exits(0));
        std::filesystem::copy(
            work / "cuda_toolkit", work / "tools",
            std::filesystem::copy_options::recursive | std::filesystem::copy_options::copy_symlinks);
        if (place == 1) here.write("prefix = \"tools\"\n");
        if (place != 0)
            REQUIRE(here.run(place == 1 ? Strings{"lock"} : Strings{"lock", "12.8.0", "-c", "nvrtc"}) ==
                    exits(0));
        const auto before = snapshot(work);
        const auto locked = place != 0 ? file_text(here.lock_file) : "";

        const auto result = here.run(split(row.command, " "));
        auto cell = std::to_string(result.exit_code);
        for (const std::string folder : {"cuda_toolkit", "tools"})
            cell += release_in(work / folder) == "12.8.0" ? ' ' + folder : "";
        INFO(result);
        CHECK(cell == row.cells.at(place));
        if (result.exit_code > 1) CHECK(snapshot(work) == before);
        if (place != 0 && !row.command.starts_with("add") && !row.command.starts_with("remove"))
            CHECK(file_text(here.lock_file) == locked);
    }
}

TEST_CASE_METHOD(Rules, "every command in a project fetches from its mirrors", "[project]") {
    write("mirrors = [\"../source\"]\n");
    put_file(box / "pins.tsv", MockRelease::toolkit("12.8.0").pins());
    // Offline, only a folder can be read.
    const Strings flags{"--offline", "--pins", text(box / "pins.tsv")};
    for (const auto& command : std::vector<Strings>{{"components", "12.8.0"},
                                                    {"env", "--cuda", "12.8.0"},
                                                    {"install", "12.8.0", "-p", "other", "-c", "nvrtc"},
                                                    {"add", "cupti", "-p", "other"},
                                                    {"pins", "check"},
                                                    {"install"}}) {
        std::filesystem::remove_all(box.cache());
        CHECK(box.run(command + flags) == exits(0));
    }
    std::filesystem::remove(box.prefix() / "include/cuda_nvrtc.h");
    CHECK(box.run({"verify", "--repair", "--offline", "--no-cache"}) == exits(0));
    CHECK(box.installed() == Strings{"cuda_nvrtc"});
}

TEST_CASE_METHOD(Rules, "the library installs a project as the command does", "[project]") {
    write("mirrors = [\"../source\"]\nprefix = \"tools\"\n");
    const Settings settings{.manifest_sha256 = MockRelease::toolkit("12.8.0").manifest_sha256(),
                            .offline = true};
    CHECK(install({.project = box.work() / "minictk.toml"}, {}, settings).prefix == box.work() / "tools");
    CHECK(run({"env", "--locked"}).err.empty());
}

TEST_CASE_METHOD(Rules, "content hashes stay, and each archive must have one", "[lock]") {
    const Strings lock{"lock", "13.0.2", "-c", "cublas"};
    REQUIRE(run(lock + Strings{"--contents"}) == exits(0));
    const auto whole = file_text(lock_file);
    REQUIRE(run(lock + Strings{"-c", "cupti"}) == exits(0));
    CHECK(lines_with(file_text(lock_file), "contents_sha256") == lines_with(whole, "contents_sha256") + 1);

    auto merged = whole;
    const auto last = merged.rfind("\"contents_sha256\"");
    put_file(lock_file, merged.erase(last, merged.find('\n', last) - last));
    CHECK(run({"lock", "--contents", "--check"}) == exits(3, {"lacks content hashes"}));
    CHECK(run({"lock", "--contents"}) == exits(0));
    CHECK(file_text(lock_file) == whole);
}

TEST_CASE_METHOD(Rules, "a source's gaps never shrink a lock file, and a later install fills them",
                 "[lock]") {
    put_file(box.work() / "minictk.toml", "cuda = \"12.x\"\ncomponents = [\"cublas\"]\n");
    const Strings gappy{"--no-cache", "--base-url", partial()};
    CHECK(run(Strings{"lock", "--contents"} + gappy) == exits(4, {"cuda_cudart"}));
    CHECK_FALSE(present(lock_file));

    const auto result = run(Strings{"install", "--json"} + gappy);
    CHECK(result == exits(0, {"warning: skipping cuda_cudart"}));
    CHECK(is_among("cuda_cudart", json(result).at("skipped").strings()));
    CHECK_THAT(file_text(lock_file), contains("cuda_cudart"));
    CHECK(json(run(Strings{"mirror", "-o", text(box / "copy"), "--json"} + gappy)).at("skipped").strings() ==
          Strings{"cuda_cudart"});
    CHECK(run({"env", "--no-cache", "--base-url", text(box / "nowhere")}) ==
          exits(0, {"continuing without"}));
    REQUIRE(run({"env"}) == exits(0));
    CHECK(is_among("cuda_cudart", box.installed()));

    // Nor does a mirror that lacks the locked release move it to another.
    MockRelease::toolkit("12.6.3").publish(box / "older");
    put_file(box.work() / "minictk.toml", "cuda = \"12.x\"\ncomponents = [\"cublas\", \"nvrtc\"]\n");
    const auto moved = run({"lock", "--no-cache", "--base-url", text(box / "older")});
    CHECK(moved == exits(4, {"12.8.0"}));
    CHECK(follow(moved) == exits(0, {"from 12.8.0 to 12.6.3"}));
}

TEST_CASE("add gives what a fresh install of both would") {
    Sandbox box;
    auto release = MockRelease::toolkit("13.0.2", {"linux-x86_64", "linux-sbsa"});
    for (const auto* key : {"linux-x86_64", "linux-sbsa"}) release.add("cuda_cuobjdump", key);
    box.publish(release);
    const Strings like{"--host-platform", "linux-64", "--target-platform", "linux-aarch64",
                       "--files",         "build",    "--exclude",         "*.pc"};
    const Strings source{"--base-url", text(box.source())};
    REQUIRE(box.install(like + Strings{"-c", "cuobjdump,cudart", "-p", "fresh"}) == exits(0));
    REQUIRE(box.install(like + Strings{"-c", "cuobjdump"}) == exits(0));
    REQUIRE(box.run(Strings{"lock", "13.0.2", "-c", "cuobjdump"} + like + source) == exits(0));
    REQUIRE(box.run(Strings{"install", "--host-platform", "linux-64", "-p", "locked"} + source) == exits(0));
    for (const auto* prefix : {"cuda_toolkit", "locked"}) {
        REQUIRE(box.run(Strings{"add", "cudart", "-p", prefix} + source) == exits(0));
        CHECK(snapshot(box.work() / prefix).files() == snapshot(box.work() / "fresh").files());
        CHECK(box.run({"list", "--json", "-p", prefix}).out ==
              replace_all(box.run({"list", "--json", "-p", "fresh"}).out, "fresh", prefix));
    }
}

TEST_CASE_METHOD(Rules, "the next run clears away what a killed one left", "[project]") {
    write();
    REQUIRE(run({"mirror", "-o", text(box / "copy"), "--pack"}) == exits(0));
    REQUIRE(run({"env"}) == exits(0));
    const auto clean = snapshot(box.work()).files();
    for (const auto* left : {".cuda_toolkit.minictk/stage/tree/x", "cuda_toolkit/.minictk/stage/0",
                             ".minictk-writing-minictk.lock/stage/x"}) {
        put_file(box.work() / left, "");
        CHECK(run({"env"}) == exits(0));
        CHECK(snapshot(box.work()).files() == clean);
    }
    put_file(box / "copy/packed-v2/.minictk-0123/index.zst", "");
    CHECK(run({"mirror", "-o", text(box / "copy")}) == exits(0));
    CHECK(names_in(box / "copy/packed-v2").size() == 1);
}

TEST_CASE_METHOD(Rules, "a project's hints can be followed", "[project][hints]") {
    write();
    CHECK(follow(run({"list"})) == exits(0));

    write("exclude = \"*.txt\"\n");
    CHECK(follow(run({"env", "--locked"})) == exits(0));
    CHECK(follow(run({"lock", "--check", "--contents"})) == exits(0));
    CHECK(run({"lock", "--check", "--contents"}) == exits(0));

    put_file(box.prefix() / "stray", "");
    const auto stopped = run({"env", "--base-url", text(box.source()), "--no-cache"});
    CHECK_THAT(stopped.err, !contains("--mode") && contains("--base-url"));
    CHECK(follow(stopped, {{"MINICTK_BASE_URL", text(box / "nowhere")}}) == exits(0));
    CHECK(run({"env"}) == exits(0));

    put_file(box.prefix() / ".minictk/receipt.json", "");
    CHECK(follow(run({"env"})) == exits(0));
    put_file(lock_file, "{");
    CHECK(follow(run({"env"})) == exits(0));

    CHECK(follow(run({"doctor"})) == exits(0));
    REQUIRE(run({"env"}) == exits(0));
    CHECK(present(box.prefix() / "include/cuda_nvcc.h"));
}

TEST_CASE_METHOD(Rules, "hints lead to the toolkit that was meant", "[hints]") {
    const auto other = box / "other";
    REQUIRE(run({"install", "13.0.2", "-c", "cusparse", "--no-deps", "-p", text(other)}) == exits(0));
    CHECK(follow(run({"doctor", "-p", text(other)})) == exits(0));
    CHECK(is_among("libnvjitlink", box.installed(other)));
    std::filesystem::remove(other / "include/libcusparse.h");
    CHECK(follow(run({"verify"}, {{"CUDA_PATH", text(other)}})) == exits(0));
    CHECK(run({"verify", "-p", text(other)}) == exits(0));
    CHECK(follow(run({"remove", "cupti", "-p", text(other)})).out.find("libcusparse") != std::string::npos);
    CHECK(follow(run({"install", "twelve"})).out.find("13.0.2") != std::string::npos);
    CHECK(follow(run({"install", "13.0.2", "-c", "gdb"})).out.find("cuda_nvcc") != std::string::npos);

    REQUIRE(run({"install", "13.0.2", "-c", "nvcc", "--exclude", "*.a"}) == exits(0));
    if (!sys::on_windows) {
        CHECK(follow(run({"doctor"})) == exits(0));
        CHECK(present(box.prefix() / "lib64/libcudart_static.a"));
    }
}

TEST_CASE_METHOD(Rules, "each refusal of a project's file names its line", "[project]") {
    const std::string start = "# ours\ncuda = \"12.8.0\"\n";
    const std::map<std::string, Strings> mistakes{
        {start + "components = [\n  \"nvrtc\",\n  \"cublsa\",\n]\n", {"line 5", "libcublas"}},
        {start + "components = [\"" + std::string(900'000, 'x') + "\"]\n", {"line 3", "length limit"}},
        {start + "components = \"" + std::string(300, 'x') + "\"\n", {"line 3", "length limit"}},
        {start + std::string(900'000, 'x') + " = 1\n", {"line 3", "unknown key"}},
        {start + replace_all(std::string(100'000, 'a'), "a", "a.") + "a = 1\n",
         {"line 3", "limit of 2000 dots"}},
        {start + "components = [\"gdb\"]\n", {"line 3", "nothing to install"}},
        {start + "with = \"cudnn\"\n", {"line 3", "PRODUCT=VERSION"}},
        {start + "files = \"some\"\n", {"line 3", "all, build or runtime"}},
        {start + "platforms = \"amiga\"\n", {"line 3", "amiga"}},
        {start + "target-platforms = \"linux-ppc64le\"\n", {"line 3", "cannot build"}},
        {start + "prefix = \"~/cuda\"\n", {"line 3", "inside the project"}},
        {start + "prefix = \"$HOME/cuda\"\n", {"line 3", "inside the project"}},
        {start + "prefix = '%USERPROFILE%\\cuda'\n", {"line 3", "inside the project"}},
        {start + "Components = []\n", {"line 3", "did you mean 'components'"}},
        {start + "components = [nvcc]\n", {"line 3", "in quotes"}},
        {"\n\ncuda = \"12-8\"\n", {"line 3", "write it as 12.8"}}};
    for (const auto& [content, phrases] : mistakes) {
        put_file(box.work() / "minictk.toml", content);
        const auto result = run({"env"});
        CHECK(result == exits(2, phrases + Strings{"minictk.toml, line"}));
        CHECK(result.err.size() < 1500);
        CHECK_THAT(result.err, !contains("12.10"));
    }
    put_file(box.work() / "minictk.toml", start + "mirrors = \"ftp://127.0.0.1\"\n");
    CHECK(box.run({"env"}) == exits(2, {"minictk.toml, line 3"}));
    CHECK(names_in(box.work()) == Strings{"minictk.toml"});
}

TEST_CASE_METHOD(Rules, "a project's patterns are read as people type them, or get a note", "[project]") {
    for (const std::string list :
         {R"("*.h, version.json")", R"(["*.h, version.json"])", R"(["*.h ", " version.json"])"}) {
        write("exclude = " + list + '\n');
        std::filesystem::remove_all(box.prefix());
        CHECK_THAT(run({"env"}).err, !contains("excludes nothing"));
        CHECK(names_in(box.prefix()) == Strings{".gitignore", ".minictk", "LICENSE", "licenses"});
    }
    write("exclude = [\"*.h doc\", \"cuda_toolkit/include\"]\n");
    CHECK(run({"env"}) ==
          exits(0, {"'*.h doc' excludes nothing", "'cuda_toolkit/include' excludes nothing"}));
}

}  // namespace minictk::test
