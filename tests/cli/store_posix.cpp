#include "base/sys/folder.hpp"
#include "support/all.hpp"
#include "support/privileges_posix.hpp"
#include "support/served.hpp"

namespace minictk::test {
namespace {

namespace fs = std::filesystem;

/// Shared projects, each in a folder of its own name, and their one cache.
struct Projects : Served {
    Projects() {
        for (const auto* version : {"12.8.1", "13.0.2"}) {
            auto release = MockRelease::toolkit(version);
            release.build("cuda_cudart").files.file("lib/libbig.so", noise(1'000'000));
            box.publish(release);
        }
    }

    void write(const std::string& project, const std::string& version = "13.0.2",
               const std::string& components = "nvcc", bool is_shared = true) const {
        put_file(box / project / "minictk.toml", fmt::format("cuda = '{}'\ncomponents = '{}'\nshared = {}\n",
                                                             version, components, is_shared));
    }
    [[nodiscard]] Launch in(const std::string& project, Launch launch = {}) const {
        if (!present(box / project)) write(project);
        launch.cwd = box / project;
        launch.env.insert({{"MINICTK_BASE_URL", server.url()}, {"PATH", text(box / "bin") + ":/bin"}});
        return launch;
    }
    Result run(const std::string& project, const Strings& arguments) const {
        return box.run(arguments, in(project));
    }
    /// Brings the project's toolkit up to date.
    Path toolkit(const std::string& project) const {
        return json(run(project, {"env", "--json"})).at("CUDA_PATH").string();
    }
    [[nodiscard]] std::uint64_t cache_size() const {
        return json(box.run({"cache", "info", "--json"})).at("size").count();
    }
    /// A `run` whose command goes on until it is killed.
    [[nodiscard]] std::unique_ptr<Process> keep_running(const std::string& project) const {
        auto process = box.start({"run", "--", "sh", "-c", "echo started >&2; exec sleep 600"}, in(project));
        wait_until([&] { return lines_with(process->err(), "started") > 0; }, "the command to start");
        return process;
    }
    void check_whole(const std::string& project) const {
        CHECK(sha256_hex(file_text(toolkit(project) / big)) == sha256_hex(noise(1'000'000)));
        CHECK(run(project, {"verify"}) == exits(0));
    }

    const Path big = "lib64/libbig.so";
};

}  // namespace

TEST_CASE_METHOD(Projects, "a second shared project, and --cuda, take their files from the store",
                 "[store]") {
    const auto first = toolkit("a");
    const auto size = cache_size();
    fetched();
    fs::remove_all(box.cache() / "packed-v2");
    const auto second = toolkit("b");
    CHECK(second != first);
    CHECK(snapshot(second) == snapshot(first));
    REQUIRE(run("b", {"env", "--cuda", "13.0.2", "-c", "cudart"}) == exits(0, {"(shared)"}));
    CHECK(fetched().empty());
    CHECK(cache_size() < size);
    CHECK(names_in(box / "b") == Strings{".minictk", "minictk.lock", "minictk.toml"});
    CHECK_THAT(run("b", {"list"}).out, contains("cuda_nvcc"));

    // Any other prefix is its owner's to edit.
    REQUIRE(run("b", {"install", "-p", "own"}) == exits(0));
    CHECK(fs::hard_link_count(box / "b/own" / big) == 1);
    CHECK((fs::status(box / "b/own" / big).permissions() & fs::perms::owner_write) != fs::perms::none);
    CHECK(snapshot(box / "b/own").without(".gitignore").files() ==
          snapshot(second).without(".minictk/release.h").without(".minictk/include").files());
}

TEST_CASE_METHOD(Projects, "a shared project has one path for each release, and going back touches no file",
                 "[store]") {
    const auto newer = toolkit("a");
    REQUIRE(run("a", {"add", "cublas"}) == exits(0));
    CHECK(toolkit("a") == newer);
    CHECK(is_among("libcublas", box.installed(newer)));
    const auto before = snapshot(newer);
    const auto lock_file = file_text(box / "a/minictk.lock");

    write("a", "12.8.1");
    const auto older = toolkit("a");
    CHECK(older != newer);
    CHECK_THAT(file_text(older / "include/cuda_nvcc.h"), contains("12.8.1"));
    write("a", "13.0.2", "nvcc,cublas");
    put_file(box / "a/minictk.lock", lock_file);
    server.reset();
    CHECK(toolkit("a") == newer);
    CHECK(server.count() == 0);
    CHECK(snapshot(newer) == before);
}

TEST_CASE_METHOD(Projects, "an edit through one toolkit does not last in the others", "[store]") {
    const auto edited = toolkit("a") / big;
    toolkit("b");
    SECTION("one that changes the size or time is noticed on the next use") {
        put_file(edited, "mine");
    }
    SECTION("verify --repair finds any other, and mends the store") {
        flip_byte(edited);
        CHECK(run("a", {"verify"}) == exits(3));
        REQUIRE(run("a", {"verify", "--repair"}) == exits(0));
        check_whole("c");
        REQUIRE(run("b", {"verify", "--repair", "--offline"}) == exits(0));
    }
    for (const auto* project : {"d", "b", "a"}) check_whole(project);
}

TEST_CASE_METHOD(Projects, "a damaged store is a reason to unpack again", "[store]") {
    toolkit("a");
    const bool is_deleted = GENERATE(false, true);
    const bool is_index = GENERATE(false, true);
    for (const auto& name : snapshot(box.cache() / "store-v1").files()) {
        if (name.ends_with("index.zst") != is_index) continue;
        fs::remove(box.cache() / "store-v1" / name);
        if (!is_deleted) put_file(box.cache() / "store-v1" / name, "x");
    }
    check_whole("b");
    CHECK(lines_with(run("c", {"env"}).err, "(cached)") == 0);
    check_whole("c");
}

TEST_CASE_METHOD(Projects, "clean spares a toolkit in use, and any other comes back", "[store]") {
    const auto used = toolkit("a");
    const auto unused = toolkit("b");
    const auto before = snapshot(used);
    const auto command = keep_running("a");
    REQUIRE(box.run({"cache", "clean"}) == exits(0));
    CHECK(snapshot(used) == before);
    CHECK(!present(unused));
    CHECK(names_in(box.cache() / "store-v1").empty());
    CHECK(toolkit("b") == unused);
    check_whole("b");
}

TEST_CASE_METHOD(Projects, "prune --ci leaves the cache that a project with its own copy would", "[store]") {
    write("own", "13.0.2", "nvcc", false);
    toolkit("own");
    const auto size = cache_size();
    toolkit("a");
    CHECK(cache_size() > size + 1'000'000);
    REQUIRE(box.run({"cache", "prune", "--ci"}) == exits(0));
    CHECK(cache_size() == size);
    CHECK(run("a", {"env", "--offline"}) == exits(0, {"(cached)"}));
}

TEST_CASE_METHOD(Projects, "ten runs at once fetch each archive once and all get the whole tree", "[store]") {
    std::vector<std::unique_ptr<Process>> runs;
    for (int i = 0; i < 10; ++i) runs.push_back(box.start({"run", "--", "true"}, in(std::to_string(i % 5))));
    for (const auto& each : runs) REQUIRE(each->wait() == exits(0));
    const auto archives = fetched();
    CHECK(std::set(archives.begin(), archives.end()).size() == archives.size());
    for (int i = 0; i < 5; ++i) check_whole(std::to_string(i));
}

TEST_CASE_METHOD(Projects, "runs for two releases that have the same archives store them at once",
                 "[store]") {
    auto twin = MockRelease::toolkit("13.0.1");
    auto release = MockRelease::toolkit("13.0.2");
    for (int i = 0; i < 200; ++i)
        release.build("cuda_cccl").files.file(fmt::format("include/{}.h", i), std::to_string(i));
    twin.build("cuda_cccl") = release.build("cuda_cccl");
    box.publish(twin);
    box.publish(release);
    write("a", "13.0.1", "cccl");
    write("b", "13.0.2", "cccl");
    const auto first = box.start({"env"}, in("a"));
    CHECK_THAT(run("b", {"env"}).err, !contains("continuing without"));
    CHECK_THAT(first->wait().err, !contains("continuing without"));
    for (const auto* project : {"a", "b"}) CHECK(run(project, {"verify"}) == exits(0));
}

TEST_CASE_METHOD(Projects, "a kill at any step leaves nothing wrong for this project or the next",
                 "[store][kills]") {
    const auto whole = snapshot(toolkit("a"));
    for (unsigned step = 1;; step += 1 + step / 4) {
        CAPTURE(step);
        REQUIRE(box.run({"cache", "prune", "--ci"}) == exits(0));
        const auto result =
            box.run({"env"}, in("a", {.env = {{"MINICTK_TEST_CRASH_AT_STEP", std::to_string(step)}}}));
        REQUIRE(snapshot(toolkit("b")) == whole);
        REQUIRE(snapshot(toolkit("a")) == whole);
        if (result.exit_code != 0) continue;
        CHECK(step > 2);
        break;
    }
}

TEST_CASE_METHOD(Projects, "a full disk leaves nothing wrong either", "[store]") {
    const auto size = GENERATE(as<std::string>(), "size=600k", "size=1500k", "nr_inodes=60");
    MOUNT_OR_SKIP(disk, box / "disk", "tmpfs", size);
    const auto result = box.run({"env", "--cache-dir", text(box / "disk")}, in("a"));
    if (result.exit_code != 0) CHECK_THAT(result.err, contains("space"));
    fs::copy(box / "disk", box.cache(), fs::copy_options::recursive | fs::copy_options::copy_symlinks);
    check_whole("b");
    check_whole("a");
}

TEST_CASE_METHOD(Projects, "files are copied where the store lies on another file system", "[store]") {
    MOUNT_OR_SKIP(disk, box.cache() / "store-v1", "tmpfs", "size=10m");
    check_whole("a");
    CHECK(run("b", {"env"}) == exits(0, {"(shared)"}));
    CHECK(fs::hard_link_count(toolkit("b") / big) == 1);
    CHECK(snapshot(toolkit("b")) == snapshot(toolkit("a")));
}

TEST_CASE_METHOD(Projects, "no run changes a toolkit under a command that still runs", "[project]") {
    const bool is_shared = GENERATE(false, true);
    write("a", "13.0.2", "nvcc", is_shared);
    const auto root = toolkit("a");
    const auto command = keep_running("a");
    CHECK(run("a", {"run", "--", "true"}) == exits(0));
    const auto before = snapshot(root);
    write("a", "12.8.1", "nvcc", is_shared);
    CHECK(run("a", {"run", "--", "true"}) == exits(1, {"a command is still running"}));
    write("a", "13.0.2", "cupti", is_shared);
    CHECK(run("a", {"env"}) == exits(1, {"a command is still running", "`minictk install`"}));
    CHECK(snapshot(root) == before);
    SECTION("install does") {
        CHECK(run("a", {"install"}) == exits(0));
    }
    SECTION("until it ends") {
        command->signal(Process::Signal::kill);
        command->wait();
    }
    CHECK(is_among("cuda_cupti", box.installed(toolkit("a"))));
}

TEST_CASE_METHOD(Projects, "a lock file for building gives a folder for running", "[project]") {
    write("a", "13.0.2", "nvcc,cublas");
    REQUIRE(run("a", {"lock"}) == exits(0));
    const auto lock_file = file_text(box / "a/minictk.lock");
    const auto source = GENERATE(Strings{"--locked"}, Strings{"--lock", "minictk.lock"});
    REQUIRE(run("a", Strings{"install", "--files", "runtime", "-p", "image"} + source) == exits(0));
    CHECK(present(box / "a/image" / big));
    for (const auto* lacking : {"bin/nvcc", "include", "lib64/libcudart_static.a"})
        CHECK(!present(box / "a/image" / lacking));
    CHECK(file_text(box / "a/minictk.lock") == lock_file);
    CHECK(run("a", {"verify", "-p", "image"}) == exits(0));
    CHECK(run("a", {"install", "--files", "runtime"}) == exits(2, {"--prefix"}));
}

TEST_CASE_METHOD(Projects, "a shared project needs a cache, and has no prefix", "[project]") {
    REQUIRE(box.run({"init", "13.0.2", "--shared"}) == exits(0));
    CHECK_THAT(file_text(box.work() / "minictk.toml"), contains("shared = true\n"));
    CHECK(box.run({"init", "13.0.2", "--shared", "-p", "x", "--force"}) == exits(2, {"has no prefix"}));
    CHECK(run("a", {"install", "--no-cache"}) == exits(2, {"keeps its toolkit in the cache"}));
    CHECK(run("a", {"install", "--no-cache", "-p", "own"}) == exits(0));
    put_file(box / "a/minictk.toml", "cuda = '13.0.2'\nshared = true\nprefix = 'x'\n");
    CHECK(run("a", {"env"}) == exits(2, {"line 3", "has no prefix"}));
}

}  // namespace minictk::test
