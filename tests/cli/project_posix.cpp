#include <sys/stat.h>

#include <unistd.h>

#include "support/all.hpp"
#include "support/privileges_posix.hpp"
#include "support/served.hpp"

namespace minictk::test {

TEST_CASE_METHOD(Served, "another user's project file is refused", "[project]") {
    if (::geteuid() != 0) SKIP_TEST("only root can give a file away");
    put_file(box.work() / "minictk.toml", "cuda = \"13.0.2\"\n");
    REQUIRE(::chown((box.work() / "minictk.toml").c_str(), nobody, nobody) == 0);
    CHECK(box.run(served({"install"})) == exits(1, {"another user", "take ownership"}));
    CHECK(server.count() == 0);
}

TEST_CASE_METHOD(Served, "a project's prefix may not lead out of it through a link", "[project]") {
    put_file(box.work() / "minictk.toml", "cuda = \"13.0.2\"\n");
    std::filesystem::create_directory_symlink(box / "elsewhere", box.prefix());
    CHECK(box.run(served({"env"})) == exits(2, {"inside the project"}));
}

TEST_CASE_METHOD(Served, "a toolkit that a run is using is not pruned", "[project]") {
    box.publish(small_release());
    const auto running = box.start(served({"run", "--cuda", "13.0.2", "-c", "nvrtc"}) +
                                   Strings{"--", "/bin/sh", "-c", "echo started >&2; exec /bin/sleep 100"});
    wait_until([&] { return running->err().find("started") != std::string::npos; },
               "the program has started");
    REQUIRE(box.run({"cache", "clean"}) == exits(0));
    CHECK_THAT(box.run({"cache", "info"}).out, contains("CUDA 13.0.2"));
    running->signal(Process::Signal::kill);
    running->wait();
    REQUIRE(box.run({"cache", "clean"}) == exits(0));
    CHECK(names_in(box.cache()).empty());
}

TEST_CASE_METHOD(Served, "auto is the newest pinned release that the driver fully supports", "[project]") {
    box.publish(small_release("12.8.1"));
    const Launch launch{.env = {{"PATH", text(box / "mock")}}};
    CHECK(box.run(served({"install", "auto"}), launch) == exits(2, {"none was found", "name a version"}));
    const auto driver_supports = [&](const std::string& version) {
        put_file(box / "mock/nvidia-smi", "#!/bin/sh\necho '| CUDA Version: " + version + " |'\n");
        std::filesystem::permissions(box / "mock/nvidia-smi", std::filesystem::perms(0755));
    };
    driver_supports("12.4");
    REQUIRE(box.run({"init", "auto"}, launch) == exits(0, {"12.4.1"}));
    CHECK(file_text(box.work() / "minictk.toml") == "cuda = \"12.4.1\"\nshared = true\n");
    driver_supports("10.2");
    CHECK(box.run(served({"install", "auto"}), launch) == exits(2, {"10.2", "upgrade the driver"}));
}

TEST_CASE_METHOD(Served, "env and run take the previous toolkit off the paths, and --unset the last",
                 "[project]") {
    box.publish(MockRelease::toolkit());
    for (const auto* prefix : {"one", "two"}) REQUIRE(install({"-c", "nvcc", "-p", prefix}) == exits(0));
    const auto script = [&](const Strings& flags) {
        return box.run(Strings{"env", "--shell", "bash"} + flags).out;
    };
    const auto one = script({"-p", "one"});
    const auto two = script({"-p", "two"});
    const auto after = [&](const std::string& code) {
        return Process("/bin/sh", {"-euc", code + "env | sort"},
                       box.complete({.env = {{"PATH", "/usr/bin:/bin"}}}))
            .wait()
            .out;
    };
    CHECK_THAT(after(two), contains("two/bin:/usr/bin:/bin\n"));
    CHECK(after(one + two) == after(two));
    CHECK(after(two + two) == after(two));
    CHECK(after(one + two + script({"--unset"})) == after(""));
    CHECK(after("export CUDA_HOME=/theirs\n" + script({"--unset"})) == after("export CUDA_HOME=/theirs\n"));

    Launch inside;
    for (const auto& [name, value] : json(box.run({"env", "--json", "-p", "one"})).members())
        inside.env[name] = value.string();
    CHECK_THAT(box.run({"run", "-p", "two", "--", "/usr/bin/env"}, inside).out,
               contains("two/bin") && !contains("one/"));
}

TEST_CASE("a FIFO in place of a file that minictk finds for itself is refused", "[project]") {
    const std::string name = GENERATE("minictk.toml", "minictk.lock", "cuda_toolkit/.minictk/receipt.json");
    Sandbox box;
    box.publish(MockRelease::toolkit());
    const Strings source{"--base-url", text(box.source())};
    put_file(box.work() / "minictk.toml", "cuda = \"13.0.2\"\n");
    REQUIRE(box.run(Strings{"install"} + source) == exits(0));
    std::filesystem::remove(box.work() / name);
    REQUIRE(mkfifo((box.work() / name).c_str(), 0600) == 0);
    CHECK(box.run(Strings{"install"} + source) == exits(1, {name, "FIFO"}));
    if (name == "minictk.lock") {
        CHECK(box.run(Strings{"lock"} + source) == exits(1, {"FIFO"}));
        std::filesystem::remove(box.work() / "minictk.toml");
        CHECK(box.run(Strings{"install"} + source) == exits(1, {"FIFO"}));
    }
}

}  // namespace minictk::test
