#include <sys/inotify.h>

#include "cli/safety/workspace.hpp"

namespace minictk::test {
namespace {

/// Counts how often any process opens a file.
class OpenCounter {
public:
    explicit OpenCounter(const Path& file) : events_(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
        // The kernel merges equal events that follow each other, so the closes are watched too.
        is_watching_ = ::inotify_add_watch(events_, file.c_str(), IN_OPEN | IN_CLOSE) >= 0;
    }
    OpenCounter(const OpenCounter&) = delete;
    OpenCounter& operator=(const OpenCounter&) = delete;
    ~OpenCounter() { ::close(events_); }

    [[nodiscard]] bool is_watching() const { return is_watching_; }
    /// The number of opens since the last call.
    [[nodiscard]] int take() const {
        int opens = 0;
        inotify_event event{};
        while (::read(events_, &event, sizeof event) > 0) opens += (event.mask & IN_OPEN) != 0 ? 1 : 0;
        return opens;
    }

private:
    int events_;
    bool is_watching_ = false;
};

}  // namespace

TEST_CASE_METHOD(Workspace, "the cache's folder of toolkits may be a link to another folder", "[safety]") {
    fs::create_directories(box.cache());
    fs::create_directory(box / "big-disk");
    fs::create_directory_symlink(box / "big-disk", box.cache() / "toolkits-v1");
    write("a", {"nvfatbin"}, shared);
    const auto header = toolkit("a") / "include/libnvfatbin.h";
    const auto original = file_text(header);
    CHECK(is_below(fs::canonical(header), box / "big-disk"));

    fs::remove(header);
    put_file(header, "edited by accident");
    const auto command = keep_running("a");
    CHECK(file_text(header) == original);
    CHECK(box.run({"cache", "clean"}) == exits(0));
    CHECK(present(header));

    command->signal(Process::Signal::kill);
    command->wait();
    CHECK(box.run({"cache", "clean"}) == exits(0));
    CHECK(!present(header));
    CHECK(file_text(toolkit("a") / "include/libnvfatbin.h") == original);
}

TEST_CASE_METHOD(Workspace, "install uses the named prefix even if it is a shared project's folder",
                 "[safety]") {
    write("a", {"nvfatbin"}, shared);
    const auto root = toolkit("a");
    write("a", {"nvfatbin"}, shared, "12.8.1");
    CHECK(json(run("a", {"install", "-p", text(root), "--json"})).at("prefix").string() == text(root));
    CHECK_THAT(file_text(root / "include/libnvfatbin.h"), contains("12.8.1"));
}

TEST_CASE_METHOD(Workspace,
                 "installing another release in a shared project keeps the locked release's folder",
                 "[safety]") {
    write("a", {"nvfatbin"}, shared);
    const auto root = toolkit("a");
    const auto before = snapshot(root);
    CHECK(run("a", {"install", "12.8.1", "-c", "nvfatbin"}) == exits(0));
    CHECK(snapshot(root) == before);
    CHECK(toolkit("a") == root);
}

TEST_CASE_METHOD(Workspace, "run and env repair a missing or truncated file of a project's own copy",
                 "[safety]") {
    // With the release pinned, the only warning is about the repair.
    put_file(box / "a/pins.tsv", MockRelease::toolkit().pins());
    write("a", {"nvcc"}, "pins = 'pins.tsv'\n");
    const auto root = toolkit("a");
    const auto command = GENERATE(Strings{"run", "--", "true"}, Strings{"env"});
    for (const std::string name : {"bin/nvcc", "include/cuda_nvcc.h", "lib64/libcudart.so.13.0.2"}) {
        for (const bool is_deleted : {false, true}) {
            CAPTURE(name, is_deleted);
            const auto content = file_text(root / name);
            // A power cut soon after an install leaves empty files.
            fs::resize_file(root / name, 0);
            if (is_deleted) fs::remove(root / name);
            REQUIRE(run("a", command) == exits(0, {"warning"}));
            REQUIRE(file_text(root / name) == content);
        }
    }
    CHECK(run("a", {"verify"}) == exits(0));
    CHECK_THAT(run("a", command).err, !contains("warning"));
}

TEST_CASE_METHOD(Workspace, "a change to a shared toolkit does not delete a user's file", "[safety]") {
    write("a", {"nvfatbin", "nvrtc"}, shared);
    const auto mine = toolkit("a") / "include/cudnn.h";
    put_file(mine, "mine");
    CHECK(run("a", {"run", "--", "true"}) == exits(0));
    const auto refusal = exits(1, {"did not install", "cudnn.h"});
    SECTION("by add") {
        CHECK(run("a", {"add", "cccl"}) == refusal);
    }
    SECTION("by run") {
        write("a", {"nvfatbin"}, shared);
        CHECK(run("a", {"run", "--", "true"}) == refusal);
    }
    SECTION("by install") {
        write("a", {"nvfatbin", "cccl"}, shared);
        CHECK(run("a", {"install"}) == refusal);
    }
    CHECK(present(mine));
}

TEST_CASE_METHOD(Workspace, "prune keeps a shared toolkit that holds a user's file, and clean names the file",
                 "[safety]") {
    for (const auto* project : {"a", "b"}) write(project, {"nvfatbin"}, shared);
    const auto root = toolkit("a");
    const auto untouched = toolkit("b");
    put_file(root / "include/cudnn.h", "mine");
    for (const auto* project : {"a", "b"}) fs::remove_all(box / project);
    REQUIRE(box.run({"cache", "prune", "--older-than", "0"}) == exits(0));
    CHECK(!present(untouched));
    CHECK(box.installed(root) == Strings{"cudnn", "libnvfatbin"});
    CHECK(box.run({"cache", "clean"}) == exits(0, {"cudnn.h"}));
    CHECK(!present(root));
}

TEST_CASE_METHOD(Workspace, "a library can be copied out of a shared toolkit twice", "[safety]") {
    write("a", {"cudart"}, shared);
    const auto user = ordinary_user(box);
    const Strings copy{"run", "--", "sh", "-c", R"(cp "$CUDA_HOME/lib64/libcudart.so" .)"};
    REQUIRE(run("a", copy, user) == exits(0));
    CHECK(run("a", copy, user) == exits(0));
}

TEST_CASE_METHOD(Workspace, "a warm command opens the project file, the lock file and the receipt once each",
                 "[safety]") {
    const std::string kind = GENERATE(own_copy, shared);
    write("a", {"nvfatbin"}, kind);
    const OpenCounter receipt(toolkit("a") / ".minictk/receipt.json");
    const OpenCounter project(project_file("a"));
    const OpenCounter lock(lock_file("a"));
    if (!receipt.is_watching() || !project.is_watching() || !lock.is_watching())
        SKIP_TEST("inotify is not available");
    for (const auto& command : {Strings{"run", "--", "true"}, Strings{"install"}}) {
        CAPTURE(kind, command);
        REQUIRE(run("a", command) == exits(0));
        CHECK(project.take() == 1);
        CHECK(lock.take() == 1);
        CHECK(receipt.take() == 1);
    }
}

}  // namespace minictk::test
