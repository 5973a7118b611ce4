#include "base/sys/folder.hpp"
#include "base/sys/lock.hpp"
#include "base/sys/machine.hpp"
#include "base/text/text.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

using namespace minictk;
using namespace minictk::test;

TEST_CASE("a container's limits lower the cores and the memory") {
    const TempDir mount;
    const sys::Resources machine{64, 1'000'000};
    put_file(mount / "cpu.max", "max 100000\n");
    put_file(mount / "pod/cpu.max", "150000 100000\n");
    put_file(mount / "pod/memory.max", "max\n");
    put_file(mount / "pod/job/memory.max", "5000\n");
    const auto second = sys::within_cgroups(machine, "0::/pod/job\n", mount.path());
    CHECK(second.cores == 2);
    CHECK(second.memory == 5000);
    CHECK(sys::within_cgroups(machine, "0::/other\n", mount.path()).cores == 64);

    // In a container, version 1 names the host's path while the mount starts at the container's own group.
    put_file(mount / "cpu,cpuacct/cpu.cfs_quota_us", "300000\n");
    put_file(mount / "cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    put_file(mount / "memory/memory.limit_in_bytes", "7000\n");
    const auto first =
        sys::within_cgroups(machine, "4:memory:/docker/a\n3:cpu,cpuacct:/docker/a\n", mount.path());
    CHECK(first.cores == 3);
    CHECK(first.memory == 7000);
}

TEST_CASE("a lock has one holder, and a transient one leaves no file") {
    const TempDir folder;
    const auto path = folder / "new/lock";
    constexpr auto transient = sys::FileLock::Kind::transient;
    auto held = sys::FileLock::try_acquire(path, transient);
    REQUIRE(held.has_value());
    CHECK_FALSE(sys::FileLock::try_acquire(path, transient).has_value());
    held.reset();
    CHECK_FALSE(present(path));
    CHECK(sys::FileLock::try_acquire(path, transient).has_value());
}

TEST_CASE("files live at long paths with any characters") {
    const TempDir folder;
    const std::string name = "\xE5\xB7\xA5\xE5\x85\xB7 \xF0\x9F\x94\xA7" + std::string(100, 'x');
    const auto deep = folder / join({name, name, name}, "/");
    CHECK(sys::make_folders(deep).size() == 3);
    sys::write_file(deep / sys::native(name), "bytes");
    CHECK(sys::list(deep) == Strings{name});
    CHECK(sys::read_file(deep / sys::native(name), 5) == "bytes");
    CHECK_THROWS_WITH(sys::read_file(deep / sys::native(name), 4), contains("size limit"));
    CHECK(sys::remove_tree(folder / name));
    CHECK(sys::list(folder.path()).empty());
}
