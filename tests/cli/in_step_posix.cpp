#include "support/all.hpp"
#include "support/served.hpp"

namespace minictk::test {
namespace {

struct InStep : Served {
    InStep() {
        for (const auto* version : {"12.8.1", "13.0.2"}) box.publish(MockRelease::toolkit(version));
    }
    Result run(const Strings& arguments) const {
        return box.run(arguments, {.env = {{"MINICTK_BASE_URL", server.url()}, {"PATH", text(box / "bin")}}});
    }
    void write(const std::string& version, const std::string& more = {}) const {
        put_file(box.work() / "minictk.toml", "cuda = '" + version + "'\ncomponents = 'nvcc'\n" + more);
    }
};

}  // namespace

TEST_CASE_METHOD(InStep, "a damaged toolkit in the cache is made again", "[project]") {
    const Strings env{"env", "--cuda", "13.0.2", "-c", "nvcc", "--json"};
    const Path root = json(run(env)).at("CUDA_PATH").string();
    const auto header = file_text(root / "include/cuda_nvcc.h");
    const std::string damaged = GENERATE("bin/nvcc", "include/cuda_nvcc.h", ".minictk/receipt.json");
    const bool is_deleted = GENERATE(false, true);
    std::filesystem::permissions(root / damaged, std::filesystem::perms::owner_write,
                                 std::filesystem::perm_options::add);
    put_file(root / damaged, "");
    if (is_deleted) std::filesystem::remove(root / damaged);
    REQUIRE(run(env) == exits(0));
    CHECK(file_text(root / "include/cuda_nvcc.h") == header);
    CHECK(run({"verify", "-p", text(root)}) == exits(0));
    CHECK_THAT(run(env).err, !contains("repairing") && !contains("again"));
}

TEST_CASE_METHOD(InStep, "run never starts the machine's own nvcc", "[project]") {
    put_file(box / "bin/nvcc", "#!/bin/sh\n");
    std::filesystem::permissions(box / "bin/nvcc", std::filesystem::perms::owner_all);
    CHECK(run({"run", "--cuda", "13.0.2", "-c", "cupti", "--", "nvcc"}) ==
          exits(1, {"has no nvcc", "add nvcc to --components"}));
    write("13.0.2");
    REQUIRE(run({"env"}) == exits(0));
    std::filesystem::remove(box.prefix() / "bin/nvcc");
    CHECK(run({"env"}) == exits(0, {"repairing"}));
    CHECK(present(box.prefix() / "bin/nvcc"));
}

TEST_CASE_METHOD(InStep, "verify and doctor hold the toolkit against the project", "[project]") {
    write("12.8.1");
    REQUIRE(run({"install"}) == exits(0));
    CHECK(run({"verify"}) == exits(0));
    write("13.0.2");
    CHECK(run({"verify"}) == exits(3, {"minictk.lock", "13.0.2"}));
    REQUIRE(run({"lock"}) == exits(0));
    CHECK(run({"verify"}) == exits(3, {"the toolkit is CUDA 12.8.1", "means 13.0.2", "`minictk install`"}));
    CHECK_THAT(run({"doctor"}).out, contains("problem  the toolkit is CUDA 12.8.1"));
    CHECK(run({"verify", "-p", "cuda_toolkit"}) == exits(0));
    REQUIRE(run({"install"}) == exits(0));
    CHECK(run({"verify"}) == exits(0));
    REQUIRE(run({"install", "13.0.2", "-c", "cupti", "--mode", "add"}) == exits(0));
    CHECK(run({"verify"}) == exits(3, {"differs", "cuda_cupti"}));
    put_file(box.work() / "minictk.lock", "{");
    CHECK_THAT(run({"doctor"}).out, contains("minictk.lock") && contains("files are in place"));
}

TEST_CASE_METHOD(InStep, "a project's variables stay text, and it can leave the library path alone",
                 "[project]") {
    const std::string value = " it's $(echo x) `y` \"z\" \\ ";
    write("13.0.2", "library-path = false\r\n[env]\r\nMINE = '''" + value + "'''\r\n");
    const std::string print_both = R"sh(printf %s "$MINE|${LD_LIBRARY_PATH-none}")sh";
    CHECK(run({"run", "--", "/bin/sh", "-c", print_both}).out == value + "|none");
    put_file(box / "env.sh", run({"env"}).out + print_both);
    CHECK(
        run({"run", "-p", "cuda_toolkit", "--no-library-path", "--", "/bin/sh", text(box / "env.sh")}).out ==
        value + "|none");

    const std::map<std::string, std::string> refused{{"[env]\n'a;b' = 'x'", "not a valid variable name"},
                                                     {"[env]\nPATH = 'x'", "minictk reads or sets"},
                                                     {"[env]\nN = 4", "in quotes"},
                                                     {"[env]\nN = \"a\\nb\"", "one line"},
                                                     {"[env]\nfiles = 'build'", "move it above"},
                                                     {"env = 'x'", "must be a table"},
                                                     {"library-path = 'no'", "true or false"}};
    for (const auto& [lines, phrase] : refused) {
        write("13.0.2", lines);
        CHECK(run({"env"}) == exits(2, {"minictk.toml, line", phrase}));
    }
}

TEST_CASE_METHOD(InStep, "a project's pins admit a release that has no built-in pin, from any subfolder",
                 "[project]") {
    const auto release = MockRelease::toolkit("13.99.0");
    box.publish(release);
    put_file(box.work() / "ci/pins.tsv", release.pins());
    REQUIRE(box.run({"init", "13.99.0", "-c", "cudart", "--pins", "ci/pins.tsv"}) == exits(0));
    const Strings install{"install", "--mirror", text(box.source())};
    CHECK(box.run(install, {.cwd = box.work() / "ci"}) == exits(0));
    std::filesystem::remove(box.work() / "minictk.lock");
    edit_file(box.work() / "minictk.toml", "pins =", "# pins =");
    CHECK(box.run(install) == exits(3, {"not pinned"}));
}

TEST_CASE_METHOD(InStep, "add and remove edit the project's file, and leave it as it was if they fail",
                 "[project]") {
    const auto file = box.work() / "minictk.toml";
    const std::string start = "\xEF\xBB\xBF# ours\r\ncuda = '13.0.2'\r\n";
    put_file(file, start + "components = 'cupti, nvrtc' # why\r\n");
    REQUIRE(run({"add", "cusparse"}) == exits(0));
    CHECK(file_text(file) == start + "components = ['cupti, nvrtc', \"cusparse\"] # why\r\n");
    CHECK(is_among("libcusparse", box.installed()));
    REQUIRE(run({"remove", "cuda_nvrtc"}) == exits(0));
    CHECK(file_text(file) == start + "components = [\"cusparse\", \"cupti\"] # why\r\n");
    CHECK_FALSE(is_among("cuda_nvrtc", box.installed()));
    REQUIRE(run({"add", "nvjitlink"}) == exits(0));
    CHECK(run({"verify"}) == exits(0));

    const auto texts = [&] { return file_text(file) + file_text(box.work() / "minictk.lock"); };
    const auto before = texts();
    server.always("libcublas", {.status = 404});
    CHECK(run({"add", "cublas"}) == exits(4));
    CHECK(run({"add", "cublsa"}) == exits(2, {"libcublas"}));
    CHECK(run({"remove", "cudart"}) == exits(2, {"does not name 'cudart'"}));
    CHECK(run({"remove", "nvjitlink"}) == exits(1, {"libnvjitlink would still come"}));
    CHECK(run({"remove", "nvjitlink", "cusparse", "cupti"}) == exits(2, {"no component"}));
    CHECK(texts() == before);

    put_file(file, start);
    REQUIRE(run({"remove", "cupti"}) == exits(0));
    CHECK_THAT(file_text(file), contains("cuda_nvcc") && !contains("cupti") && !contains("mini"));
}

TEST_CASE_METHOD(InStep, "a build folder that is a link to outside the project finds it by PWD",
                 "[project]") {
    write("13.0.2");
    const auto link = box.work() / "build";
    std::filesystem::create_directories(box / "scratch/build");
    std::filesystem::create_directory_symlink(box / "scratch/build", link);
    const auto env_with = [&](const Path& pwd) {
        return box.run(served({"env"}), {.env = {{"PWD", text(pwd)}}, .cwd = link});
    };
    CHECK_THAT(env_with(link).out, contains("CUDA_PATH='" + text(box.prefix()) + "'"));
    // A program that changes folder may leave PWD as it was.
    CHECK(env_with(box.work()).exit_code != 0);
}

}  // namespace minictk::test
