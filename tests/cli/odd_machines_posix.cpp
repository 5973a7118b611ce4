#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/sys/folder.hpp"
#include "base/sys/lock.hpp"
#include "base/text/text.hpp"
#include "support/all.hpp"
#include "support/privileges_posix.hpp"
#include "support/served.hpp"

namespace minictk::test {
namespace {

namespace fs = std::filesystem;

/// A prefix with CUPTI and cudart of 13.0.2.
struct OddMachine : Served {
    OddMachine() {
        for (const auto* version : {"13.1.0", "13.0.2"}) box.publish(MockRelease::toolkit(version));
    }

    Result put(const Strings& flags = {}, const std::string& version = "13.0.2") const {
        return box.run(served({"install", version, "-c", "cupti,cudart", "--no-deps", "-v"}) + flags, launch);
    }
    /// False where tests/preload/odd_file_system.cpp cannot be loaded.
    bool act_as_nfs() {
        const auto library = program().parent_path() / "odd_file_system.so";
        if (sanitized() || !present(library)) return false;
        fs::copy(library, box / "odd.so");  // where any user can read it
        launch.env["LD_PRELOAD"] = text(box / "odd.so");
        return true;
    }

    Path prefix = box.prefix();
    Launch launch;
};

std::string mode_and_group(const Path& path) {
    struct stat info {};
    REQUIRE(::stat(path.c_str(), &info) == 0);
    return fmt::format("{:o} {}", info.st_mode & 07777U, info.st_gid);
}

}  // namespace

TEST_CASE_METHOD(OddMachine, "no deletion crosses a mount point", "[prefix][mounts]") {
    MOUNT_OR_SKIP(disk, box.work(), "tmpfs", "");
    REQUIRE(put() == exits(0));
    // A bind mount has the device number of the folder that holds it.
    put_file(box.work() / "volume/data", "mine");
    const auto with_volume_at = [&](const Path& place, const std::function<void()>& check) {
        fs::create_directories(place);
        const Mount mount(place, box.work() / "volume");
        REQUIRE(mount.is_mounted());
        check();
        CHECK(file_text(box.work() / "volume/data") == "mine");
    };
    SECTION("below a folder that stands where a link belongs") {
        fs::remove(prefix / "lib");
        with_volume_at(prefix / "lib/host", [&] { CHECK(put({"--force"}) == exits(1, {"mounted"})); });
    }
    SECTION("on a folder of the toolkit") {
        for (const auto& name : names_in(prefix / "include"))
            fs::copy(prefix / "include" / name, box.work() / "volume");
        with_volume_at(prefix / "include", [&] {
            CHECK(put({"--force"}) == exits(0, {"include/data", "mounted"}));
        });
    }
    SECTION("in what a killed run left") {
        with_volume_at(prefix / ".minictk/stage/old-1",
                       [&] { CHECK(put({}, "13.1.0") == exits(0, {"cannot delete"})); });
    }
    SECTION("in the cache") {
        with_volume_at(box.cache() / "packed-v1/entry/in", [&] {
            CHECK(box.run({"cache", "clean"}) == exits(1, {"mounted"}));
        });
    }
}

TEST_CASE_METHOD(OddMachine, "--force finds a cache in the prefix through a link or a mount",
                 "[prefix][mounts]") {
    put_file(prefix / "cache/note", "mine");
    fs::create_directory_symlink(prefix / "cache", box / "linked");
    CHECK(put({"--force", "--cache-dir", text(box / "linked/new")}) == exits(2, {"inside the prefix"}));
    fs::create_directory(box / "mounted");
    const Mount mount(box / "mounted", prefix / "cache");
    if (!mount.is_mounted()) SKIP_TEST("this user cannot mount anything");
    CHECK(put({"--force", "--cache-dir", text(box / "mounted")}) == exits(2, {"inside the prefix"}));
    CHECK(names_in(prefix / "cache") == Strings{"note"});
}

TEST_CASE_METHOD(OddMachine, "folders keep their mode and group", "[prefix]") {
    REQUIRE(put() == exits(0));
    if (::geteuid() == 0) REQUIRE(::chown((prefix / "include").c_str(), 0, 4200) == 0);
    fs::permissions(prefix / "include", fs::perms(02750));
    const auto modes = [&] {
        Strings result;
        for (const auto* path : {"", "include", "lib64", ".minictk", ".minictk/receipt.json"})
            result.push_back(mode_and_group(prefix / path));
        return result;
    };
    const auto before = modes();
    launch.umask = 077;
    CHECK(put({"-c", "nvrtc", "--mode", "add"}) == exits(0));
    CHECK(modes() == before);
    CHECK(box.run({"remove", "nvrtc"}, launch) == exits(0));
    CHECK(modes() == before);
    CHECK(put({}, "13.1.0") == exits(0));
    CHECK(modes() == before);
}

TEST_CASE_METHOD(OddMachine, "a group that the user could not give again is kept too", "[prefix]") {
    if (::geteuid() != 0) SKIP_TEST("only root can set this up");
    REQUIRE(put() == exits(0));
    launch = ordinary_user(box);
    REQUIRE(::chown((prefix / "include").c_str(), nobody, 4200) == 0);
    CHECK(put({}, "13.1.0") == exits(0));
    CHECK(mode_and_group(prefix / "include") == "755 4200");
}

TEST_CASE_METHOD(OddMachine, "what cannot be cleared away is named and blocks nothing", "[prefix]") {
    if (::geteuid() != 0) SKIP_TEST("only root can set this up");
    launch = ordinary_user(box);
    const auto beside = box.work() / ".cuda_toolkit.minictk";
    SECTION("root's folder in the old tree") {
        REQUIRE(put() == exits(0));
        REQUIRE(install({"-c", "nvrtc", "--mode", "add", "--no-cache"}) == exits(0));
        const auto result = put({}, "13.1.0");
        if (commit_path(result) != "swap")
            SKIP_TEST("the temporary folder's file system does not allow a swap");
        CHECK(result == exits(0, {"cannot delete " + text(beside)}));
        fs::remove_all(prefix);
    }
    SECTION("the work of root's killed run") {
        put_file(beside / "stage/0", "");
        put_file(beside / "lock", "");
    }
    CHECK(put() == exits(0, {"cannot delete " + text(beside)}));
    CHECK(snapshot(prefix) == fresh({"-c", "cupti,cudart", "--no-deps"}));
    CHECK(box.run({"verify"}) == exits(0));
    CHECK(names_in(box.work()) == Strings{"cuda_toolkit"});
}

TEST_CASE_METHOD(OddMachine, "--repair mends a tree whose links were followed", "[prefix]") {
    REQUIRE(put({"-p", "original"}) == exits(0));
    REQUIRE(Process("/bin/cp", {"-rLp", "original", "cuda_toolkit"}, box.complete({})).wait() == exits(0));
    if (GENERATE(false, true)) {
        put_file(prefix / "lib/mine", "mine");
        CHECK(box.run(served({"verify", "--repair"})) == exits(1, {"lib/mine", "move them away"}));
        fs::remove(prefix / "lib/mine");
    }
    const auto result = box.run({"verify", "--repair", "--offline", "--no-cache"});
    CHECK(result == exits(0));
    CHECK(result.err.empty());
    CHECK(snapshot(prefix) == snapshot(box.work() / "original"));
}

TEST_CASE_METHOD(OddMachine, "a disk that holds only the toolkit does without the cache", "[cache][mounts]") {
    MOUNT_OR_SKIP(disk, box.work(), "tmpfs", "size=2600k");
    MockRelease release;
    for (std::uint64_t i = 0; i < 8; ++i) {
        auto& build = release.add(fmt::format("part{}", i));
        build.files.file(fmt::format("bulk{}", i), noise(200'000, i));
        build.format = Format::tar;
    }
    box.publish(release);
    CHECK(install({"-c", "all", "-j", "1", "--cache-dir", "cache", "--cache-form",
                   GENERATE("packed", "original")}) == exits(0, {"without writing to the cache"}));
    CHECK(snapshot(prefix) == fresh({"-c", "all"}));

    CHECK_THROWS(put_file(box.work() / "filler", std::string(3'000'000, 'x')));
    CHECK(box.run({"remove", "part1"}) == exits(0));
    CHECK(box.run({"verify"}) == exits(0));
}

TEST_CASE_METHOD(OddMachine, "-o writes through a FIFO, and keeps a file's mode", "[lock]") {
    const auto expected = box.run(served({"lock", "13.0.2", "-c", "cupti", "-o", "-"})).out;
    const auto path = box.work() / "out";
    const auto lock = [&](const Path& to) {
        return box.run(served({"lock", "13.0.2", "-c", "cupti", "-o", text(to)}));
    };
    SECTION("a FIFO") {
        REQUIRE(::mkfifo(path.c_str(), 0600) == 0);
        const int reader = ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
        CHECK(lock(path) == exits(0));
        std::string bytes(2 * expected.size(), '\0');
        bytes.resize(
            static_cast<std::size_t>(std::max<ssize_t>(0, ::read(reader, bytes.data(), bytes.size()))));
        ::close(reader);
        CHECK(bytes == expected);
        CHECK(fs::is_fifo(path));
    }
    SECTION("a file, through a link") {
        put_file(box / "real", "old");
        fs::permissions(box / "real", fs::perms(0640));
        fs::create_symlink(box / "real", path);
        CHECK(lock(path) == exits(0));
        CHECK(file_text(box / "real") == expected);
        CHECK(fs::status(box / "real").permissions() == fs::perms(0640));
    }
    SECTION("a mounted file") {
        put_file(box / "real", std::string(10'000, 'x'));
        put_file(path, "");
        const Mount mount(path, box / "real");
        if (!mount.is_mounted()) SKIP_TEST("this user cannot mount anything");
        CHECK(lock(path) == exits(0));
        CHECK(file_text(box / "real") == expected);
    }
    CHECK(lock("/dev/stdout").out == expected);
    CHECK(names_in(box.work()) == Strings{"out"});
}

TEST_CASE_METHOD(OddMachine, "the next lock clears away what a killed one left", "[lock][kills]") {
    server.always("-archive.", Reply::stall_after(10));
    const auto process = box.start(served({"lock", "13.0.2", "--contents", "--no-cache"}));
    server.wait_for("-archive.");
    process->signal(Process::Signal::kill);
    REQUIRE(process->wait() == exits(137));
    REQUIRE_FALSE(names_in(box.work()).empty());
    CHECK(box.run(served({"lock", "13.0.2"})) == exits(0));
    CHECK(names_in(box.work()) == Strings{"minictk.lock"});
}

TEST_CASE_METHOD(OddMachine, "readers share the prefix's lock, which on NFS is all that they can do",
                 "[prefix]") {
    REQUIRE(put() == exits(0));
    {
        const auto reader = sys::FileLock::try_acquire(prefix / ".minictk/lock", sys::FileLock::Kind::shared);
        REQUIRE(reader.has_value());
        CHECK(box.run({"verify"}) == exits(0));
    }
    launch = ordinary_user(box);
    if (!act_as_nfs()) SKIP_TEST("nothing can be preloaded into this program");
    fs::permissions(prefix / ".minictk/lock", fs::perms(0444));
    CHECK(box.run({"verify"}, launch) == exits(0));
    CHECK(put() == exits(0));
    CHECK(put({}, "13.1.0") == exits(1, {".minictk/lock", "Permission denied"}));
}

TEST_CASE_METHOD(OddMachine, "free space is counted in fragments, not in the size of a transfer",
                 "[prefix]") {
    if (!act_as_nfs()) SKIP_TEST("nothing can be preloaded into this program");
    auto release = MockRelease::toolkit();
    release.build("cuda_cupti").claimed_size = 2'000'000;
    box.publish(release);
    CHECK(put({"--no-cache"}) == exits(1, {"1.0 MB is free"}));
}

TEST_CASE_METHOD(OddMachine, "the receipt and the journal are synced before they take their place",
                 "[prefix]") {
    if (!act_as_nfs()) SKIP_TEST("nothing can be preloaded into this program");
    put_file(prefix / "notes.txt", "so that there is a journal");
    const auto result = put({"--mode", "add", "--no-cache"});
    REQUIRE(result == exits(0));
    Strings synced;
    Strings arrived;
    for (const auto& line : split(result.err, "\n")) {
        const auto words = split(line, " ");
        if (words.at(0) == "synced") synced.push_back(words.at(1));
        if (words.at(0) != "renamed" || !is_among(words.at(1), synced)) continue;
        synced.push_back(words.at(2));
        arrived.push_back(words.at(2));
    }
    for (const auto* name : {"receipt.json", "journal.json"})
        CHECK(is_among(text(prefix / ".minictk" / name), arrived));
}

}  // namespace minictk::test
