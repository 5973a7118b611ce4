#include <csignal>

#include "cli/safety/workspace.hpp"

namespace minictk::test {
namespace {

Ending refusal_naming(const Process& command) {
    return exits(1, {"still running", std::to_string(command.pid())});
}

/// A process that a finished `run` left behind, as a build leaves a compiler cache's server.
class Daemon {
public:
    Daemon(const Workspace& workspace, const std::string& project)
        : pid_(std::stoi(workspace.run(project, {"run", "--", "sh", "-c", "sleep 600 & echo $!"}).out)) {}
    Daemon(const Daemon&) = delete;
    Daemon& operator=(const Daemon&) = delete;
    ~Daemon() { ::kill(pid_, SIGKILL); }

    [[nodiscard]] bool is_alive() const { return ::kill(pid_, 0) == 0; }

private:
    int pid_;
};

}  // namespace

TEST_CASE_METHOD(Workspace, "remove refuses while a command runs with the project's toolkit", "[safety]") {
    write("a", {"nvfatbin", "nvrtc"}, GENERATE(own_copy, shared));
    const auto root = toolkit("a");
    const auto command = keep_running("a");
    const auto files = snapshot(root);
    const auto texts = [&] { return file_text(project_file("a")) + file_text(lock_file("a")); };
    const auto before = texts();
    REQUIRE(run("a", {"remove", "nvrtc"}) == refusal_naming(*command));
    CHECK(snapshot(root) == files);
    CHECK(texts() == before);

    command->signal(Process::Signal::kill);
    command->wait();
    CHECK(run("a", {"remove", "nvrtc"}) == exits(0));
    CHECK(box.installed(root) == Strings{"libnvfatbin"});
}

TEST_CASE_METHOD(Workspace, "remove refuses while a command runs with a named prefix", "[safety]") {
    REQUIRE(install({"-c", "nvfatbin,nvrtc", "-p", "named"}) == exits(0));
    const auto command = keep_running("work", {"-p", "named"});
    const auto files = snapshot(box.work() / "named");
    CHECK(run("work", {"remove", "nvrtc", "-p", "named"}) == refusal_naming(*command));
    CHECK(snapshot(box.work() / "named") == files);
}

TEST_CASE_METHOD(Workspace, "run takes no component away from a running command, and names its process",
                 "[safety]") {
    const auto* kind = GENERATE(own_copy, shared);
    write("a", {"nvfatbin", "nvrtc"}, kind);
    const auto root = toolkit("a");
    const auto command = keep_running("a");
    const auto files = snapshot(root);
    write("a", {"nvfatbin"}, kind);
    CHECK(run("a", {"run", "--", "true"}) == refusal_naming(*command));
    CHECK(snapshot(root) == files);
}

TEST_CASE_METHOD(Workspace, "run and add install a new component while a command runs", "[safety]") {
    const auto* kind = GENERATE(own_copy, shared);
    write("a", {"nvfatbin"}, kind);
    const auto root = toolkit("a");
    const auto command = keep_running("a");
    write("a", {"nvfatbin", "nvrtc"}, kind);
    CHECK(run("a", {"run", "--", "true"}) == exits(0));
    CHECK(box.installed(root) == Strings{"cuda_nvrtc", "libnvfatbin"});
    CHECK(run("a", {"add", "cccl"}) == exits(0));
    CHECK(is_among("cuda_cccl", box.installed(root)));

    // The command still protects the toolkit after these changes.
    CHECK(run("a", {"remove", "nvfatbin"}) == refusal_naming(*command));
}

TEST_CASE_METHOD(Workspace, "a daemon that a finished command left behind blocks no change", "[safety]") {
    const auto* kind = GENERATE(own_copy, shared);
    write("a", {"nvfatbin", "nvrtc", "cccl"}, kind);
    const auto root = toolkit("a");
    const Daemon daemon(*this, "a");
    write("a", {"nvfatbin", "nvrtc"}, kind);
    CHECK(run("a", {"run", "--", "true"}) == exits(0));
    CHECK(run("a", {"remove", "nvrtc"}) == exits(0));
    CHECK(box.installed(root) == Strings{"libnvfatbin"});
    CHECK(daemon.is_alive());
}

TEST_CASE_METHOD(Workspace, "a daemon that a finished command left behind does not block cache clean",
                 "[safety]") {
    write("a", {"nvfatbin"}, shared);
    const auto root = toolkit("a");
    const Daemon daemon(*this, "a");
    CHECK(box.run({"cache", "clean"}) == exits(0));
    CHECK(!present(root));
    CHECK(daemon.is_alive());
}

}  // namespace minictk::test
