#include <fmt/format.h>

#include "support/all.hpp"
#include "support/privileges_posix.hpp"
#include "support/served.hpp"

namespace minictk::test {
namespace {

namespace fs = std::filesystem;

struct Published : Served {
    Published() {
        auto newer = small_release("13.1.0");
        newer.build("cuda_nvrtc")
            .files.file("lib/libnvrtc.so.13", "code")
            .link("lib/libnvrtc.so", "libnvrtc.so.13");
        box.publish(newer);
        box.publish(small_release());
    }

    Result run(const Strings& arguments) const {
        return box.run(arguments + Strings{"-v", "-p", text(prefix)}, launch);
    }
    Result put(const Strings& flags, const std::string& version = "13.0.2") const {
        return run(served({"install", version}) + flags);
    }

    /// Takes a prefix with CUPTI of 13.0.2 through every kind of change. Returns how the replace committed.
    std::string change_in_every_way() const {
        const auto replaced = put({"-c", "cupti,cublas"}, "13.1.0");
        REQUIRE(replaced == exits(0));
        REQUIRE(put({"-c", "nvrtc", "--mode", "add"}, "13.1.0") == exits(0));
        REQUIRE(run({"remove", "cublas"}) == exits(0));
        flip_byte(prefix / "include/cuda_cupti.h");
        REQUIRE(run(served({"verify", "--repair"})) == exits(0));
        CHECK(snapshot(fs::canonical(prefix)).without(".") ==
              fresh({"-c", "cupti,nvrtc"}, "13.1.0").without("."));
        return commit_path(replaced);
    }

    Path prefix = box.prefix();
    Launch launch;
};

/// The layers go on a tmpfs, since the test's own folder may be on an overlay, which cannot be an upper
/// layer.
std::string overlay_options(const Path& layers) {
    for (const auto* name : {"lower", "upper", "work"}) fs::create_directories(layers / name);
    return fmt::format("lowerdir={0}/lower,upperdir={0}/upper,workdir={0}/work", text(layers));
}

/// A few kilobytes that unpack to four megabytes, or else four megabytes that do not compress.
MockRelease bulky_release(bool compresses) {
    auto release = small_release("13.2.0");
    auto& build = release.build("libcublas");
    build.files.file("share/bulk", compresses ? std::string(4'000'000, 'x') : noise(4'000'000));
    if (!compresses) build.format = Format::tar;
    return release;
}

}  // namespace

TEST_CASE_METHOD(Published, "a new prefix is renamed into place and an old one swapped", "[prefix][mounts]") {
    MOUNT_OR_SKIP(disk, box.work(), "tmpfs", "");
    CHECK(commit_path(put({"-c", "cupti"})) == "rename");
    fs::permissions(prefix, fs::perms(0750));
    CHECK(change_in_every_way() == "swap");
    CHECK(fs::status(prefix).permissions() == fs::perms(0750));
    CHECK(names_in(box.work()) == Strings{"cuda_toolkit"});
}

TEST_CASE_METHOD(Published, "a mount point is changed in place", "[prefix][mounts]") {
    MOUNT_OR_SKIP(volume, prefix, "tmpfs", "");
    CHECK(commit_path(put({"-c", "cupti"})) == "journal");
    CHECK(change_in_every_way() == "journal");
    CHECK(names_in(box.work()) == Strings{"cuda_toolkit"});
}

TEST_CASE_METHOD(Published, "--force spares what is mounted inside the prefix", "[prefix][mounts]") {
    REQUIRE(put({"-c", "cupti"}) == exits(0));
    MOUNT_OR_SKIP(volume, prefix / "data/volume", "tmpfs", "");
    put_file(prefix / "data/volume/results", "mine");
    CHECK(put({"-c", "nvrtc", "--force"}) == exits(0, {"mounted"}));
    CHECK(file_text(prefix / "data/volume/results") == "mine");
    CHECK(snapshot(prefix).without("data") == fresh({"-c", "nvrtc"}));
}

TEST_CASE_METHOD(Published, "a prefix in a lower overlay layer", "[prefix][mounts]") {
    MOUNT_OR_SKIP(layers, box / "layers", "tmpfs", "");
    REQUIRE(box.install({"-c", "cupti", "-p", text(box / "layers/lower/cuda_toolkit")}) == exits(0));
    MOUNT_OR_SKIP(overlay, box.work(), "overlay", overlay_options(box / "layers"));

    SECTION("add puts only the added files in the upper layer") {
        const auto result = put({"-c", "nvrtc", "--mode", "add"});
        REQUIRE(result == exits(0));
        CHECK(commit_path(result) == "journal");
        CHECK(snapshot(box / "layers/upper").without("cuda_toolkit/.minictk").files() ==
              Strings{"cuda_toolkit/include/cuda_nvrtc.h", "cuda_toolkit/licenses/cuda_nvrtc/LICENSE",
                      "cuda_toolkit/share/cuda_nvrtc/13.0.2.txt", "cuda_toolkit/version.json"});
        CHECK(run({"verify"}) == exits(0));
    }
    SECTION("an install that has nothing to do puts no payload there") {
        REQUIRE(put({"-c", "cupti"}) == exits(0));
        CHECK(snapshot(box / "layers/upper").without("cuda_toolkit/.minictk").files().empty());
    }
    SECTION("it can be changed in every way") {
        change_in_every_way();
    }
    SECTION("--force deletes a stranger's folder that lies in the lower layer") {
        fs::remove_all(prefix / ".minictk");
        REQUIRE(put({"-c", "nvrtc", "--force"}) == exits(0));
        CHECK(snapshot(prefix) == fresh({"-c", "nvrtc"}));
    }
    CHECK(names_in(box.work()) == Strings{"cuda_toolkit"});
}

TEST_CASE_METHOD(Published, "a full disk leaves the prefix as it was", "[prefix][mounts]") {
    const bool is_foreseeable = GENERATE(true, false);
    const bool is_mount_point = GENERATE(true, false);
    MOUNT_OR_SKIP(disk, is_mount_point ? prefix : box.work(), "tmpfs", "size=1m");
    box.publish(bulky_release(!is_foreseeable));
    REQUIRE(put({"-c", "cupti"}) == exits(0));
    const auto before = snapshot(box.work());
    server.reset();
    CHECK(put({"-c", "cublas"}, "13.2.0") == exits(1, {"space"}));
    CHECK(fetched().empty() == is_foreseeable);
    CHECK(snapshot(box.work()) == before);
}

TEST_CASE_METHOD(Published, "a full cache is a warning", "[cache][mounts]") {
    const std::string form = GENERATE("packed", "original");
    // The sizes hold less than the archive, and the archive but not its packed form as well.
    const std::string size = GENERATE("size=4k", "size=1m", "size=6m");
    MOUNT_OR_SKIP(disk, box.cache(), "tmpfs", size);
    box.publish(bulky_release(false));
    const bool fits = form == "original" && size == "size=6m";
    CHECK(put({"-c", "cublas", "--cache-form", form}, "13.2.0") ==
          exits(0, fits ? Strings{} : Strings{"without writing to the cache"}));
    CHECK(snapshot(prefix) == fresh({"-c", "cublas"}, "13.2.0"));
    CHECK(snapshot(box.cache() / "partial-v1").files().empty());
}

TEST_CASE_METHOD(Published, "a toolkit on a read-only file system can be read", "[prefix][mounts]") {
    MOUNT_OR_SKIP(disk, box.work(), "tmpfs", "");
    REQUIRE(put({"-c", "cupti"}) == exits(0));
    disk.make_read_only();
    for (const auto* command : {"list", "verify", "env", "sbom"}) CHECK(run({command}) == exits(0));
    CHECK(put({"-c", "cupti"}) == exits(0));
    CHECK(put({"-c", "nvrtc"}) == exits(1, {text(prefix), "Read-only"}));
}

TEST_CASE_METHOD(Published, "a symlinked prefix stays a link", "[prefix]") {
    if (GENERATE(true, false)) fs::create_directory(box / "real");
    fs::create_directory_symlink("../real", prefix);
    REQUIRE(put({"-c", "cupti"}) == exits(0));
    change_in_every_way();
    CHECK(fs::read_symlink(prefix) == "../real");
    CHECK(names_in(box.root()) == Strings{"cache", "home", "real", "source", "tmp", "work"});
}

TEST_CASE_METHOD(Published, "spaces and non-ASCII in paths", "[prefix]") {
    prefix = box.work() / "Zoë's tools" / "工具 包";
    launch.env = {{"MINICTK_CACHE_DIR", text(box / "caché dir")}, {"LC_ALL", GENERATE("C", "C.UTF-8")}};
    REQUIRE(put({"-c", "cupti"}) == exits(0));
    change_in_every_way();
    CHECK(names_in(prefix.parent_path()) == Strings{"工具 包"});
}

TEST_CASE_METHOD(Published, "a user who is not root", "[prefix]") {
    launch = ordinary_user(box);
    REQUIRE(put({"-c", "cupti"}) == exits(0));
    SECTION("changes a prefix") {
        change_in_every_way();
    }
    SECTION("changes it in place if the parent is not writable") {
        fs::permissions(box.work(), fs::perms(0555));
        CHECK(change_in_every_way() == "journal");
        prefix = box.work() / "another";
        CHECK(put({"-c", "cupti"}) == exits(1, {text(box.work()), "Permission denied"}));
        fs::permissions(box.work(), fs::perms(0755));
    }
    SECTION("reads a prefix that is not writable") {
        fs::permissions(prefix / ".minictk/lock", fs::perms(0444));
        fs::permissions(prefix / ".minictk", fs::perms(0555));
        for (const auto* command : {"list", "verify", "env", "sbom"}) CHECK(run({command}) == exits(0));
        fs::permissions(prefix / ".minictk", fs::perms(0755));
    }
    CHECK(names_in(box.work()) == Strings{"cuda_toolkit"});
}

TEST_CASE_METHOD(Published, "a move that fails is rolled back", "[prefix]") {
    REQUIRE(put({"-c", "cupti"}) == exits(0));
    // The first stops an old file from leaving. The second stops a new one late, after others have arrived.
    const auto locked = prefix / GENERATE("share/cuda_cupti", "share/libcublas");
    fs::create_directory(locked);
    launch = ordinary_user(box);
    launch.cwd = prefix;
    fs::permissions(locked, fs::perms(0555));
    const auto before = snapshot(box.work());
    const Strings flags{"-c", "cupti,nvrtc,cublas", "--mode", "add"};
    CHECK(put(flags, "13.1.0") == exits(1, {"commit: journal", text(locked), "Permission denied"}));
    CHECK(snapshot(box.work()) == before);
    fs::permissions(locked, fs::perms(0755));
    CHECK(put(flags, "13.1.0") == exits(0));
}

TEST_CASE_METHOD(Published, "a read-only cache is read, and is only a warning if there is no other",
                 "[cache]") {
    const Strings form{"--cache-form", GENERATE("packed", "original")};
    launch = ordinary_user(box);
    REQUIRE(put(form + Strings{"-c", "cupti"}) == exits(0));
    fs::remove_all(prefix);
    server.reset();
    const auto set_writable = [&](fs::perm_options how) {
        fs::permissions(box.cache(), fs::perms::owner_write, how);
        for (const auto& entry : fs::recursive_directory_iterator(box.cache()))
            fs::permissions(entry.path(), fs::perms::owner_write, how);
    };
    set_writable(fs::perm_options::remove);
    launch.env["HOME"] = launch.env["XDG_CACHE_HOME"] = "";
    CHECK(put(form + Strings{"-c", "cupti,nvrtc"}) == exits(0, {"without writing to the cache"}));
    CHECK(fetched() == Strings{"cuda_nvrtc"});
    CHECK(snapshot(prefix) == fresh({"-c", "cupti,nvrtc"}));
    set_writable(fs::perm_options::add);
}

TEST_CASE_METHOD(Published, "add follows the links inside another installer's toolkit", "[prefix]") {
    const auto target = prefix / "targets/x86_64-linux";
    put_file(target / "include/cuda.h", "theirs");
    put_file(target / "lib/libcudart.so", "theirs");
    fs::create_directory_symlink("targets/x86_64-linux/include", prefix / "include");
    // Installers make both kinds of link.
    fs::create_directory_symlink(target / "lib", prefix / "lib64");
    const auto before = snapshot(prefix);

    REQUIRE(put({"-c", "nvrtc", "--mode", "add"}, "13.1.0") == exits(0));
    CHECK(names_in(target / "include") == Strings{"cuda.h", "cuda_nvrtc.h"});
    CHECK(file_text(target / "lib/libnvrtc.so") == "code");
    CHECK(run({"verify"}) == exits(0));
    CHECK(run({"owner", "include/cuda_nvrtc.h"}).out == "cuda_nvrtc\n");

    REQUIRE(run({"remove", "nvrtc"}) == exits(0));
    CHECK(snapshot(prefix).without(".minictk").without("version.json") == before);
}

TEST_CASE_METHOD(Published, "--force removes a stranger's link and spares its target", "[prefix]") {
    put_file(box / "elsewhere/keep.h", "mine");
    fs::create_directories(prefix);
    for (const auto* name : {"include", "data"})
        fs::create_directory_symlink(box / "elsewhere", prefix / name);
    REQUIRE(put({"-c", "cupti", "--force"}) == exits(0));
    CHECK(snapshot(prefix) == fresh({"-c", "cupti"}));
    CHECK(names_in(box / "elsewhere") == Strings{"keep.h"});
}

TEST_CASE_METHOD(Published, "--force refuses system folders and a link to the home folder", "[prefix]") {
    put_file(box.home() / "thesis.txt", "mine");
    fs::create_directory_symlink(box.home(), prefix);
    CHECK(put({"--force"}) == exits(1, {"never emptied"}));
    CHECK(names_in(box.home()) == Strings{"thesis.txt"});
    for (const auto* folder : {"/", "/usr", "/usr/", "/usr/bin/..", "/etc"}) {
        prefix = folder;
        CHECK(put({"--force", "--dry-run"}) == exits(1, {"never emptied"}));
    }
}

}  // namespace minictk::test
