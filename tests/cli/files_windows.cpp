#include "base/sys/api_windows.hpp"
#include "base/sys/folder.hpp"
#include "base/text/text.hpp"
#include "support/all.hpp"

using namespace minictk;
using namespace minictk::test;

namespace {

/// An installed toolkit in which cuda_nvrtc has a real program and a DLL's place.
struct WindowsToolkit {
    WindowsToolkit() {
        auto release = MockRelease::toolkit();
        release.build("cuda_nvrtc")
            .files.file("bin/x64/nvrtc.dll")
            .file("bin/tool.exe", file_text(program()));
        release.build("cuda_nvrtc").format = Format::stored_zip;
        box.publish(release);
        REQUIRE(box.install({"-c", "nvrtc,cupti", "--no-cache"}) == exits(0));
    }

    /// Opens a file as a virus scanner may: so that nobody can write, move or delete it.
    [[nodiscard]] sys::Handle hold(const std::string& path) const {
        HANDLE handle = CreateFileW(sys::extended(box.prefix() / path).c_str(), GENERIC_READ, FILE_SHARE_READ,
                                    nullptr, OPEN_EXISTING, 0, nullptr);
        REQUIRE(handle != INVALID_HANDLE_VALUE);
        return sys::Handle(handle);
    }

    Sandbox box;
};

}  // namespace

TEST_CASE_METHOD(WindowsToolkit, "Windows: a change waits while a scanner holds a file") {
    auto scanner = hold("include/cuda_nvrtc.h");
    const auto run = box.start(box.install_command({"-c", "cupti", "--no-deps", "--verbose"}));
    wait_until([&] { return run->err().find("parking include/cuda_nvrtc.h") != std::string::npos; },
               "the held file");
    Sleep(300);
    CHECK(run->running());
    scanner.reset();
    CHECK(run->wait() == exits(0));
    CHECK(box.installed() == Strings{"cuda_cupti"});
}

TEST_CASE_METHOD(WindowsToolkit, "Windows: a program or DLL in use is named, and the change is undone") {
    const auto before = snapshot(box.prefix());
    Server server(box.source());
    server.always("redistrib", {.cut = Reply::Cut::stall});
    Process user(box.prefix() / "bin/tool.exe",
                 {"cache-key", "13.0.2", "--base-url", server.url(), "--no-cache"}, box.complete({}));
    server.wait_for("redistrib");
    CHECK(box.install({"-c", "cupti"}) == exits(1, {"tool.exe", "in use", "close the programs"}));
    CHECK(snapshot(box.prefix()) == before);
}

TEST_CASE_METHOD(WindowsToolkit, "Windows: read-only files are replaced and removed") {
    for (const char* path : {"bin/x64/nvrtc.dll", "version.json", ".minictk/receipt.json"}) {
        REQUIRE(SetFileAttributesW(sys::extended(box.prefix() / path).c_str(), FILE_ATTRIBUTE_READONLY) !=
                FALSE);
    }
    CHECK(box.install({"-c", "cupti", "--no-deps"}) == exits(0));
    CHECK_FALSE(present(box.prefix() / "bin"));
    CHECK(names_in(box.prefix() / ".minictk") == Strings{"lock", "receipt.json"});
}

TEST_CASE_METHOD(WindowsToolkit, "Windows: the environment has the versioned variable and the DLLs' folder") {
    const auto root = text(box.prefix());
    const auto script = box.run({"env"}).out;
    CHECK_THAT(script, contains("$env:CUDA_PATH_V13_0 = '" + root + "'\n"));
    CHECK_THAT(script, contains(root + "\\bin;" + root + "\\bin\\x64'"));
    CHECK_THAT(box.run({"env", "--shell", "sh"}).out,
               contains("export PATH='/" + lowercase(root.substr(0, 1)) + "/"));
    // The toolkit's program is found on PATH, and gets an awkward argument whole.
    CHECK(box.run({"run", "--", "tool", "versions", "--product", "a \"b\" \\"}) ==
          exits(2, {"'a \"b\" \\'"}));
}

TEST_CASE("Windows: a prefix and a cache may have long paths with any characters") {
    Sandbox box;
    box.publish(MockRelease::toolkit());
    const std::string name = "\xE5\xB7\xA5\xE5\x85\xB7 \xC3\xA9" + std::string(150, 'x');
    const auto deep = box / name / sys::native(name);
    const Strings places{"-p", text(deep / "cuda"), "--cache-dir", text(deep / "cache")};
    CHECK(box.install(places + Strings{"-c", "nvrtc"}) == exits(0));
    CHECK(box.install(places) == exits(0));
    CHECK(box.run(Strings{"verify"} + places) == exits(0));
    CHECK(sys::status(deep / "cuda/include/cuda_nvcc.h").is_file());
    CHECK(sys::remove_tree(box / name));
}
