#include "fetch/acquire/fetcher.hpp"
#include "fetch/acquire/manifests.hpp"
#include "fetch/acquire/partial.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

using namespace minictk;
using namespace minictk::test;
using namespace std::chrono_literals;

namespace {

// Only ever compared: nothing here opens a connection.
const std::string nvidia = "https://developer.download.nvidia.com/compute/cuda/redist";

acquire::Sources with_base(const std::string& url) {
    return acquire::Sources({.base_url = url});
}

}  // namespace

TEST_CASE("the default source is NVIDIA's server, however it is spelt") {
    for (const auto& url : {std::string(), nvidia, nvidia + "//",
                            std::string("HTTPS://Developer.Download.NVIDIA.com.:443/compute/cuda/redist/")}) {
        CAPTURE(url);
        const auto sources = with_base(url);
        CHECK(sources.serve_nvidias_releases());
        CHECK(sources.are_nvidias_server());
        CHECK(sources.folders("cuda").at(0).display() == nvidia);
        CHECK(sources.folders("cudnn").at(0).display() ==
              "https://developer.download.nvidia.com/compute/cudnn/redist");
    }
}

TEST_CASE("only NVIDIA's own domains get the strict rules as a base URL") {
    for (const char* url : {"https://developer.download.nvidia.cn/x", "http://nvidia.com:8080/x"})
        CHECK(with_base(url).serve_nvidias_releases());
    for (const char* url : {"https://notnvidia.com", "https://nvidia.com.example",
                            "https://nvidia.com@a.example/", "nvidia.com"}) {
        CAPTURE(url);
        CHECK_FALSE(with_base(url).serve_nvidias_releases());
        CHECK_FALSE(with_base(url).are_nvidias_server());
    }
    const acquire::Sources mirrored(
        {.mirrors = {"https://a.example/{product}/r?token=1", "https://b.example"}, .base_url = "c"});
    CHECK(mirrored.serve_nvidias_releases());
    REQUIRE(mirrored.folders("cudnn").size() == 2);
    CHECK((mirrored.folders("cudnn")[0] / RelativePath("a b#?%.xz")).display() ==
          "https://a.example/cudnn/r/a%20b%23%3F%25.xz");
    CHECK(mirrored.folders("cudnn")[1].display() == "https://b.example/cudnn");
}

TEST_CASE("a password with a slash in it is not shown as a host and a path") {
    CHECK(net::Url::parse("http://bob:12/34@host/x").display() == "http://...@host/x");
}

TEST_CASE("either of a release's two pins is accepted") {
    const acquire::Trust trust({"cuda", Version::parse("13.4.1").value()}, {}, {}, true);
    REQUIRE(trust.pins().size() == 2);
    for (const auto& pin : trust.pins()) CHECK_FALSE(trust.judge(pin).has_value());
    CHECK(trust.judge({}).value().is_fatal);
}

TEST_CASE("backoff doubles, has jitter, and bounds the server's wish") {
    CHECK(acquire::backoff(1, 0, 0s) == 125ms);
    CHECK(acquire::backoff(1, 1, 0s) == 250ms);
    CHECK(acquire::backoff(4, 1, 0s) == 2s);
    CHECK(acquire::backoff(1000, 1, 0s) == 30s);
    CHECK(acquire::backoff(1, 1, 7s) == 7s);
    CHECK(acquire::backoff(1, 1, 9999s) == 30s);
    CHECK(acquire::backoff(1, 1, -5s) == 250ms);
}

TEST_CASE("a partial file remembers each of its segments") {
    const TempDir folder;
    constexpr std::size_t half = 16 << 20;
    const auto bytes = std::string(half, 'a') + std::string(half, 'b');
    const auto digest = hash::sha256(bytes);
    {
        acquire::PartialFile partial(folder / "part", digest, bytes.size());
        partial.write(half, "bbb");
        partial.write(0, "aa");
    }
    acquire::PartialFile partial(folder / "part", digest, bytes.size());
    const auto missing = partial.missing();
    REQUIRE(missing.size() == 2);
    CHECK(missing[0].begin == 2);
    CHECK(missing[1].begin == half + 3);
    for (const auto& [begin, end] : missing)
        partial.write(begin, std::string_view(bytes).substr(begin, end - begin));
    Digest actual;
    CHECK(partial.finish(Reporter(), actual).has_value());
    CHECK(actual == digest);
}
