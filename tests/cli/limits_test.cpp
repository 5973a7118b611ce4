#include "base/limits.hpp"

#include "support/all.hpp"
#include "support/one_archive.hpp"

// OneArchive caps memory and processor time, so input that is swallowed before it is refused fails these.
namespace minictk::test {
namespace {

struct ServedArchive : OneArchive {
    Server server{box.source()};
    Strings source{"--base-url", server.url(), "--retries", "0"};
};

std::string repeated(const std::string& part, std::size_t times) {
    std::string result;
    for (std::size_t i = 0; i < times; ++i) result += part;
    return result;
}

/// An xz stream for each MiB, which makes a large archive in no time.
std::string xz_of_filler(char filler, std::size_t mib) {
    return repeated(xz(std::string(limits::mib, filler)), mib);
}

}  // namespace

TEST_CASE_METHOD(ServedArchive, "a manifest may reach the size limit but not pass it") {
    auto manifest = release.manifest();
    manifest.resize(limits::manifest_bytes + 1, ' ');
    const auto refusal = exits(4, {"manifest size limit", "4 MiB"});
    server.always("redistrib", {.body = manifest});
    refuses(refusal, source);
    server.always("redistrib", {.endless = true});
    refuses(refusal, source);
    put_file(box / "folder" / release.manifest_name(), manifest);
    refuses(refusal, {"--base-url", text(box / "folder")});

    manifest.pop_back();
    server.always("redistrib", {.body = manifest});
    CHECK(install(source) == exits(0));
}

TEST_CASE_METHOD(ServedArchive, "a manifest that is nested too deeply is refused") {
    const std::size_t depth = GENERATE(limits::json_depth + 1, std::size_t{1'000'000});
    server.always("redistrib", {.body = "{\"deep\": " + std::string(depth, '[') + std::string(depth, ']') +
                                        "," + release.manifest().substr(1)});
    refuses(exits(1, {"nest", std::to_string(limits::json_depth)}), source);
}

TEST_CASE_METHOD(ServedArchive, "a manifest that is as wide as its size allows is read in time") {
    std::string members;
    for (int i = 0; i < 100'000; ++i) members += "\"c" + std::to_string(i) + "\":{},";
    server.always("redistrib", {.body = "{" + members + release.manifest().substr(1)});
    CHECK(install(source) == exits(0));
}

TEST_CASE_METHOD(OneArchive, "a pins file over the size limit is refused") {
    put_file(box / "pins.tsv", std::string(limits::manifest_bytes + 1, '\n'));
    refuses(exits(1, {"pins.tsv", "limit"}), {"--pins", text(box / "pins.tsv")});
}

TEST_CASE_METHOD(ServedArchive, "an archive over the size limit is refused before it is asked for") {
    build.claimed_size = limits::archive_bytes + 1;
    refuses(exits(1, {"archive size limit", "16 GiB"}), source);
    CHECK(server.count("archive") == 0);
}

TEST_CASE_METHOD(ServedArchive, "a body longer than the manifest's size is cut off") {
    server.always("archive", {.endless = true});
    refuses(exits(3, {"size", std::to_string(build.bytes().size())}), source);
}

TEST_CASE_METHOD(ServedArchive, "an endless error page is cut off") {
    const int status = GENERATE(404, 503, 302);
    server.always("archive", {.status = status, .endless = true});
    refuses(exits(4, {std::to_string(status)}), source);
}

TEST_CASE_METHOD(ServedArchive, "redirects may reach their limit but not pass it") {
    const auto again = Reply::redirect("/" + build.path());
    server.script("archive", std::vector(limits::redirects + 1, again));
    refuses(exits(4, {"redirects", "limit of " + std::to_string(limits::redirects)}), source);
    server.script("archive", std::vector(limits::redirects, again));
    CHECK(install(source) == exits(0));
}

TEST_CASE_METHOD(OneArchive, "an archive that unpacks to too much is refused at the header") {
    const auto size = GENERATE(limits::unpacked_bytes + 1, std::uint64_t{1} << 59);
    build.raw = xz(tar_header("top/huge", size)) + xz_of_filler('\0', 2048);
    refuses(exits(3, {"unpacked size limit", "32 GiB"}));
}

TEST_CASE_METHOD(OneArchive, "an archive with too many entries is refused") {
    build.raw =
        repeated(xz(repeated(tar_header("top/folder/", 0, '5'), 1000)), limits::archive_entries / 1000 + 1);
    refuses(exits(3, {"entries", std::to_string(limits::archive_entries)}));
}

TEST_CASE_METHOD(OneArchive, "a path or a name that is too long is refused") {
    build.format = GENERATE(Format::tar_xz, Format::zip);
    SECTION("path") {
        files.file(repeated("folder/", limits::path_bytes / 7) + "file");
        refuses(exits(3, {"path length limit", std::to_string(limits::path_bytes)}));
    }
    SECTION("name") {
        files.file(std::string(limits::name_bytes + 1, 'n'));
        refuses(exits(3, {"name length limit", std::to_string(limits::name_bytes)}));
    }
}

TEST_CASE_METHOD(OneArchive, "a tar whose name or attributes claim a gigabyte is refused") {
    const char type = GENERATE('L', 'x');
    build.raw =
        xz(tar_header("top/first", 0) + tar_header("top/long", limits::gib, type)) + xz_of_filler('a', 1024);
    refuses(exits(3, {"cuda_cudart"}));
}

TEST_CASE_METHOD(OneArchive,
                 "an xz stream may need as much memory as xz -9 does, but not more than the limit") {
    const auto tar = files.bytes(Format::tar);
    build.raw = xz_with_dictionary(tar, 30);
    refuses(exits(3, {"memory", "256 MiB"}));
    build.raw = xz_with_dictionary(tar, 26);
    CHECK(install() == exits(0));
}

}  // namespace minictk::test
