#include <algorithm>

#include "base/sys/lock.hpp"
#include "cli/safety/workspace.hpp"

namespace minictk::test {
namespace {

/// A project that is locked to a release whose manifest has no pin, or does not match its pin.
struct UntrustedLock : Workspace {
    void lock(const std::string& version) {
        release = MockRelease::toolkit(version);
        box.publish(release);
        put_file(box / "pins.tsv", release.pins());
        write("a", {"nvfatbin"}, own_copy, version);
        REQUIRE(run("a", {"lock"}) == exits(0));
    }
    /// Removes the toolkit first, so that the command has something to install.
    Result run_cold(const Strings& command, const Strings& flags) const {
        fs::remove_all(box / "a/cuda_toolkit");
        return run("a", command + flags + (command[0] == "run" ? Strings{"--", "true"} : Strings{}));
    }

    MockRelease release;
    const Strings from_mirror{"--mirror", text(box.source())};
    const std::vector<Strings> commands{
        {"install"},         {"install", "--lock", "minictk.lock"},  {"run"},      {"env", "--locked"},
        {"lock", "--check"}, {"mirror", "-o", text(box / "mirror")}, {"cache-key"}};
};

/// What git leaves when two branches change `base`: one conflict, between the lines that all three share.
std::string with_conflict(const std::string& base, const std::string& ours, const std::string& theirs,
                          bool shows_base) {
    std::vector sides{split(ours, "\n"), split(base, "\n"), split(theirs, "\n")};
    const auto all_agree = [&](auto line) {
        return std::all_of(sides.begin(), sides.end(),
                           [&](auto& side) { return !side.empty() && line(side) == line(sides[0]); });
    };
    Strings head;
    while (all_agree([](auto& side) { return side.front(); })) {
        head.push_back(sides[0].front());
        for (auto& side : sides) side.erase(side.begin());
    }
    Strings tail;
    while (all_agree([](auto& side) { return side.back(); })) {
        tail.insert(tail.begin(), sides[0].back());
        for (auto& side : sides) side.pop_back();
    }
    const auto middle = shows_base ? Strings{"||||||| base"} + sides[1] : Strings{};
    return join(head + Strings{"<<<<<<< HEAD"} + sides[0] + middle + Strings{"======="} + sides[2] +
                    Strings{">>>>>>> side"} + tail,
                "\n") +
           "\n";
}

}  // namespace

TEST_CASE_METHOD(Workspace, "--locked fails if the source lacks an optional component", "[safety]") {
    write("a", {"cublas"}, GENERATE(own_copy, shared));
    REQUIRE(run("a", {"lock"}) == exits(0));
    server.always("cuda_cudart", {.status = 404});
    const auto check_failures = [&] {
        for (const auto& command : std::vector<Strings>{{"install", "--locked"},
                                                        {"run", "--locked", "--", "true"},
                                                        {"env", "--locked"},
                                                        {"mirror", "--locked", "-o", text(box / "mirror")}})
            CHECK(run("a", command) == exits(4, {"cuda_cudart"}));
    };
    check_failures();

    // A toolkit that was installed without the component does not satisfy --locked either.
    REQUIRE(run("a", {"install"}) == exits(0));
    check_failures();
    server.reset();
    CHECK(run("a", {"run", "--locked", "--", "sh", "-c", "test -e $CUDA_PATH/include/cuda_cudart.h"}) ==
          exits(0));
}

TEST_CASE_METHOD(Workspace, "verify names an optional component that was skipped", "[safety]") {
    write("a", {"cublas"}, GENERATE(own_copy, shared));
    server.always("cuda_cudart", {.status = 404});
    REQUIRE(run("a", {"run", "--", "true"}) == exits(0, {"warning", "cuda_cudart"}));
    CHECK(run("a", {"verify"}) == exits(3, {"cuda_cudart"}));
    server.reset();
    REQUIRE(run("a", {"install"}) == exits(0));
    CHECK(run("a", {"verify"}) == exits(0));
}

TEST_CASE_METHOD(UntrustedLock, "--mirror and --require-pin refuse a lock file's untrusted manifest",
                 "[safety]") {
    const bool has_pin = GENERATE(false, true);
    lock(has_pin ? "13.0.2" : "13.99.0");
    for (const auto& command : commands) {
        for (const auto& strict : {from_mirror, Strings{"--require-pin"}}) {
            CHECK(run_cold(command, strict) == exits(3, {"pin"}));
            CHECK(box.installed(box / "a/cuda_toolkit").empty());
        }
    }
    for (const auto& command : commands) {
        CHECK(run_cold(command, from_mirror + Strings{"--pins", text(box / "pins.tsv")}) == exits(0));
        CHECK(run_cold(command, {"--require-pin", "--manifest-sha256", release.manifest_sha256()}) ==
              exits(0));
        CHECK(run_cold(command, from_mirror + Strings{"--allow-unpinned"}) == exits(has_pin ? 3 : 0));
    }
}

TEST_CASE_METHOD(UntrustedLock, "--base-url warns once of a lock file's untrusted manifest", "[safety]") {
    lock(GENERATE("13.0.2", "13.99.0"));
    for (const auto& command : commands) {
        const auto result = run_cold(command, {});
        CAPTURE(result);
        CHECK(result == exits(0, {"warning:"}));
        CHECK(lines_with(result.err, "pin") == 1);
    }
}

TEST_CASE_METHOD(UntrustedLock, "a run that installs nothing checks the pin only with --require-pin",
                 "[safety]") {
    lock(GENERATE("13.0.2", "13.99.0"));
    toolkit("a");
    for (const auto& source : {Strings{}, from_mirror}) {
        const auto result = run("a", Strings{"run"} + source + Strings{"--", "true"});
        CHECK(result == exits(0));
        CHECK(result.err.empty());
    }
    CHECK(run("a", {"run", "--require-pin", "--", "true"}) == exits(3, {"pin"}));
    CHECK(run("a", Strings{"install"} + from_mirror) == exits(3, {"pin"}));
}

TEST_CASE_METHOD(Workspace, "lock keeps the release and the hashes after a merge conflict", "[safety]") {
    const auto older = MockRelease::toolkit("13.90.0");
    const auto newer = MockRelease::toolkit("13.91.0");
    for (const auto* release : {&older, &newer}) box.publish(*release);
    const auto ask_for = [&](const Strings& components) {
        write("a", components, "pins = 'pins.tsv'\n", "13.x");
    };
    put_file(box / "a/pins.tsv", older.pins());
    ask_for({"nvfatbin"});
    REQUIRE(run("a", {"lock", "--contents"}) == exits(0));
    REQUIRE(run("a", {"mirror", "--pack", "-o", text(box / "mirror")}) == exits(0));
    const auto base = file_text(lock_file("a"));
    REQUIRE(lines_with(base, "contents_sha256") > 0);
    REQUIRE(lines_with(base, "pack_sha256") > 0);
    REQUIRE(run("a", {"pins", "add", "13.91.0", "--pins", "pins.tsv"}) == exits(0));

    const auto locked = [&](const Strings& components) {
        put_file(lock_file("a"), base);
        ask_for(components);
        REQUIRE(run("a", {"lock"}) == exits(0));
        return file_text(lock_file("a"));
    };
    // Archives are sorted by name, so with nvjitlink the conflict also covers the archive that both sides
    // have.
    for (const std::string added : {"cccl", "nvjitlink"}) {
        const auto ours = locked({"nvfatbin", added});
        const auto theirs = locked({"nvfatbin", "nvrtc"});
        const auto merged = locked({"nvfatbin", added, "nvrtc"});
        REQUIRE_THAT(merged, contains("13.90.0") && !contains("13.91.0"));
        for (const bool shows_base : {false, true}) {
            for (const std::string line_end : {"\n", "\r\n"}) {
                CAPTURE(added, shows_base, line_end.size());
                put_file(lock_file("a"),
                         replace_all(with_conflict(base, ours, theirs, shows_base), "\n", line_end));
                CHECK(run("a", {"run", "--", "true"}) == exits(1, {"conflict", "minictk lock"}));
                REQUIRE(run("a", {"lock"}) == exits(0));
                CHECK(replace_all(file_text(lock_file("a")), "\r\n", "\n") == merged);
            }
        }
    }
}

TEST_CASE_METHOD(Workspace, "a lock file with another release's archives is never used", "[safety]") {
    const auto locked = [&](const std::string& version) {
        write("a", {"nvrtc"}, "", version);
        REQUIRE(run("a", {"lock"}) == exits(0));
        return file_text(lock_file("a"));
    };
    const auto older = locked("12.8.1");
    const auto newer = locked("13.0.2");
    put_file(lock_file("a"),
             older.substr(0, older.find("\"project\"")) + newer.substr(newer.find("\"project\"")));
    for (const auto& command : {Strings{"lock", "--check"}, Strings{"env", "--locked"},
                                Strings{"install", "--lock", "minictk.lock"}})
        CHECK(run("a", command) == exits(3, {"edited or merged"}));
    CHECK_THAT(file_text(toolkit("a") / "include/cuda_nvrtc.h"), contains("13.0.2"));
    CHECK(file_text(lock_file("a")) == newer);
}

TEST_CASE_METHOD(Workspace, "add leaves alone the lock file of a branch that is checked out meanwhile",
                 "[safety]") {
    write("b", {"nvfatbin"}, "", "12.8.1");
    REQUIRE(run("b", {"lock"}) == exits(0));
    write("a", {"nvfatbin"});
    std::optional<sys::FileLock> busy =
        sys::FileLock::try_acquire(toolkit("a") / ".minictk/lock", sys::FileLock::Kind::permanent);
    const auto adding = box.start({"add", "nvrtc"}, in("a"));
    wait_until([&] { return lines_with(adding->err(), "waiting") > 0; }, "add to wait for the toolkit");
    put_file(project_file("a"), file_text(project_file("b")));
    put_file(lock_file("a"), file_text(lock_file("b")));
    busy.reset();
    CHECK(adding->wait() == exits(0, {"changed meanwhile"}));
    CHECK(file_text(lock_file("a")) == file_text(lock_file("b")));
}

TEST_CASE_METHOD(Workspace, "list, verify and doctor name a conflict in a shared project's lock file",
                 "[safety]") {
    write("a", {"nvfatbin"}, shared);
    toolkit("a");
    put_file(lock_file("a"), "<<<<<<< HEAD\n" + file_text(lock_file("a")));
    for (const std::string command : {"list", "verify", "doctor"}) {
        const auto result = run("a", {command});
        CHECK(result == exits(1));
        CHECK_THAT(result.out + result.err, contains("merge conflict") && contains("minictk.lock"));
    }
}

}  // namespace minictk::test
