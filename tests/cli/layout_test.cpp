#include "base/sys/folder.hpp"
#include "support/all.hpp"

namespace minictk::test {

TEST_CASE("archives of each format lose their top folder and are merged") {
    MockRelease release;
    const std::map<std::string, Format> formats{{"cuda_cudart", Format::tar_xz},
                                                {"cuda_cupti", Format::tar},
                                                {"cuda_nvcc", Format::zip},
                                                {"cuda_nvrtc", Format::pax}};
    for (const auto& [name, format] : formats) {
        auto& build = release.add(name);
        build.format = format;
        build.files.file("share/" + name, noise(100'000) + name, 0644, 1'600'000'000);
    }
    // The content tells the format, whatever the name says.
    auto& misnamed = release.add("cuda_cccl");
    misnamed.raw = misnamed.files.bytes(Format::tar);
    Sandbox box;
    box.publish(release);

    REQUIRE(box.install() == exits(0));
    CHECK(names_in(box.work()) == Strings{"cuda_toolkit"});
    auto names = names_in(box.prefix());
    CHECK(std::erase(names, "extras") + std::erase(names, "targets") == (sys::on_windows ? 0 : 2));
    CHECK(names == Strings{".minictk", "LICENSE", "include", "licenses", "share", "version.json"});
    CHECK(box.installed().size() == 5);
    for (const auto& [name, format] : formats) {
        CHECK(sha256_hex(file_text(box.prefix() / "share" / name)) == sha256_hex(noise(100'000) + name));
        CHECK(sys::status(box.prefix() / "share" / name).mtime == 1'600'000'000);
    }
}

TEST_CASE("every licence is kept, one stays at the root, and version.json has the installer's shape") {
    auto release = MockRelease::toolkit();
    release.build("cuda_cccl").files.remove("LICENSE").file("LICENSE", "Licence of cuda_cccl\n", 0444);
    Sandbox box;
    box.publish(release);
    const auto result = box.install({"-c", "nvcc"});
    REQUIRE(result == exits(0));
    CHECK_THAT(result.err, !contains("LICENSE"));

    CHECK(names_in(box.prefix() / "licenses") == box.installed());
    for (const auto& name : box.installed()) {
        CHECK(file_text(box.prefix() / "licenses" / name / "LICENSE") == "Licence of " + name + "\n");
    }
    CHECK_THAT(file_text(box.prefix() / "LICENSE"), contains("Licence of "));

    const auto versions = JsonView::parse(file_text(box.prefix() / "version.json"), "version.json", "");
    CHECK(versions.at("cuda").at("version").string() == "13.0.2");
    CHECK_THAT(versions.at("cuda").at("name").string(), contains("CUDA"));
    CHECK(versions.at("cuda_nvcc").at("name").string() == "Mock cuda_nvcc");
    CHECK(versions.at("cuda_nvcc").at("version").string() == "13.0.2");
}

TEST_CASE("the same request gives the same tree, which names no place on this machine") {
    auto release = MockRelease::toolkit();
    Sandbox box;
    box.publish(release);
    const Server server(box.source());
    REQUIRE(box.install({"--jobs", "1", "-c", "nvcc,cublas"}) == exits(0));
    const auto first = snapshot(box.prefix());

    REQUIRE(box.install({"-p", "from the cache", "-c", "cublas,nvcc"}) == exits(0));
    CHECK(snapshot(box.work() / "from the cache") == first);
    REQUIRE(box.install(
                {"-p", "a/b", "-c", "nvcc,cublas", "--jobs", "8", "--no-cache", "--base-url", server.url()},
                {.env = {{"TZ", "JST-9"}}}) == exits(0));
    CHECK(snapshot(box.work() / "a/b") == first);

    std::string bookkeeping;
    for (const auto& path : first.files()) {
        const auto full = box.prefix() / path;
        const auto content = sys::status(full).is_link() ? sys::read_link(full) : file_text(full);
        CHECK_THAT(content, !contains(text(box.root().filename())));
        if (path.starts_with(".minictk/")) bookkeeping += content;
    }
    const auto& nvcc = release.build("cuda_nvcc");
    for (const auto& fact : {nvcc.path(), sha256_hex(nvcc.bytes()), sha256_hex(nvcc.header())}) {
        CHECK_THAT(bookkeeping, contains(fact));
    }
}

TEST_CASE("the winner of a collision depends on neither timing nor order, and a warning names both") {
    MockRelease release;
    for (const std::string name : {"libcublas", "libcufft"})
        release.add(name).files.file("clash.txt", name).file("same.txt");
    Sandbox box;
    box.publish(release);
    Server server(box.source());

    std::vector<Snapshot> trees;
    for (const std::string late : {"libcublas", "libcufft"}) {
        server.reset();
        server.always(late, {.bytes_per_second = 2000});
        const auto result = box.install({"--base-url", server.url(), "--no-cache", "--jobs", "2", "-p", late,
                                         "-c", late + ",cufft,cublas"});
        REQUIRE(result == exits(0, {"clash.txt"}));
        const auto start = result.err.rfind('\n', result.err.find("clash.txt")) + 1;
        const auto warning = result.err.substr(start, result.err.find('\n', start) - start);
        for (const auto* part : {"warning", "libcublas", "libcufft"}) CHECK_THAT(warning, contains(part));
        CHECK_THAT(result.err, !contains("same.txt"));
        CHECK_THAT(file_text(box.work() / late / "clash.txt"), contains("libcu"));
        trees.push_back(snapshot(box.work() / late));
    }
    CHECK(trees.front() == trees.back());
}

TEST_CASE(
    "a toolkit for Windows has no links, keeps lib, and has the Visual Studio files where CMake looks") {
    auto release = MockRelease::toolkit("13.0.2", {"windows-x86_64"});
    release.add("visual_studio_integration", "windows-x86_64")
        .files.file("visual_studio_integration/MSBuildExtensions/CUDA 13.0.props");
    release.build("cuda_nvcc").files.link("bin/alias.exe", "nvcc.exe");
    Sandbox box;
    box.publish(release);
    REQUIRE(box.install({"--host-platform", "win-64", "-c", "nvcc,visual_studio_integration"}) == exits(0));

    const auto tree = snapshot(box.prefix());
    for (const auto& [path, description] : tree.entries) CHECK_THAT(description, !contains("link"));
    CHECK(names_in(box.prefix()) ==
          Strings{".minictk", "LICENSE", "bin", "extras", "include", "lib", "licenses", "version.json"});
    for (const auto* path : {"lib/x64/cudart.lib", "bin/x64/cudart64_13.dll",
                             "extras/visual_studio_integration/MSBuildExtensions/CUDA 13.0.props"}) {
        CHECK(tree.entries.contains(path));
    }
    CHECK(file_text(box.prefix() / "bin/alias.exe") == file_text(box.prefix() / "bin/nvcc.exe"));
}

TEST_CASE("replace leaves exactly what was asked for, and fetches only what differs") {
    Sandbox box;
    box.publish(MockRelease::toolkit());
    Server server(box.source());
    const Strings flags{"--base-url", server.url(), "--no-cache", "-c"};
    REQUIRE(box.install(flags + Strings{"nvcc,cublas"}) == exits(0));

    server.reset();
    REQUIRE(box.install(flags + Strings{"cublas,cupti"}) == exits(0));
    REQUIRE(box.install(flags + Strings{"cublas,cupti"}) == exits(0));
    CHECK(server.count("archive") == 1);
    REQUIRE(box.install({"-p", "fresh", "-c", "cublas,cupti"}) == exits(0));
    CHECK(snapshot(box.prefix()) == snapshot(box.work() / "fresh"));
}

}  // namespace minictk::test
