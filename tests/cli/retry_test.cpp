#include <algorithm>

#include "support/all.hpp"
#include "support/download.hpp"

namespace minictk::test {
namespace {

using Offsets = std::vector<std::uint64_t>;
using Clock = std::chrono::steady_clock;

/// Large enough to come in several ranges at once.
struct LargeDownload : Download {
    LargeDownload() : Download(std::size_t{33} << 20) {}
};

}  // namespace

TEST_CASE_METHOD(Download, "408, 429 and 5xx are retried, for manifests and archives") {
    const int status = GENERATE(408, 429, 500, 503);
    for (const auto* part : {"redistrib", "archive"})
        server.script(part, {{.status = status, .body = "busy"}});
    CHECK(install({"--retries", "1"}) == exits(0, {std::to_string(status)}));
    CHECK(arrived());
    CHECK(server.count() == 4);
}

TEST_CASE_METHOD(Download, "other statuses are not retried") {
    const int status = GENERATE(400, 401, 403, 404);
    server.always("archive", {.status = status});
    CHECK(install() == exits(4, {std::to_string(status), server.url() + archive_path}));
    CHECK(server.count("archive") == 1);
}

TEST_CASE_METHOD(Download, "retries wait longer each time, and run out") {
    std::vector<Clock::time_point> times;
    server.decide("archive", [&](const HttpRequest&) {
        times.push_back(Clock::now());
        return Reply{.status = 502};
    });
    CHECK(install({"--retries", "3"}) == exits(4, {"502", server.url() + archive_path, "--retries"}));
    CHECK(names_in(box.work()).empty());
    REQUIRE(server.count("archive") == 4);
    CHECK(times[1] - times[0] >= std::chrono::milliseconds(100));
    CHECK(times[3] - times[2] >= std::chrono::milliseconds(400));
}

TEST_CASE_METHOD(Download, "Retry-After is honoured") {
    server.script("archive", {{.status = 429, .headers = {"Retry-After: 1"}}});
    const auto start = Clock::now();
    CHECK(install() == exits(0));
    CHECK(Clock::now() - start >= std::chrono::seconds(1));
}

TEST_CASE_METHOD(Download, "a Retry-After that is past or makes no sense is passed over") {
    const std::string value = GENERATE("Sun, 06 Nov 1994 08:49:37 GMT", "-5", "soon");
    server.script("archive", {{.status = 503, .headers = {"Retry-After: " + value}}});
    CHECK(install({"--retries", "1"}) == exits(0));
}

TEST_CASE_METHOD(Download, "a Retry-After of a day is cut short", "[slow]") {
    server.script("archive", {{.status = 503, .headers = {"Retry-After: 86400"}}});
    CHECK(install() == exits(0));
    CHECK(arrived());
}

TEST_CASE_METHOD(Download,
                 "a dropped transfer resumes from the byte reached, and progress uses up no retries") {
    server.script("archive", {Reply::close_after(1000), Reply::reset_after(30'000), Reply::close_after(1),
                              Reply::close_after(60'000)});
    CHECK(install({"--retries", "1"}) == exits(0));
    CHECK(arrived());
    const auto starts = offsets();
    REQUIRE(starts.size() == 5);
    // A reset may discard bytes that had arrived but had not been read.
    const auto reached = std::clamp<std::uint64_t>(starts[2], 1000, 31'000);
    CHECK(starts == Offsets{0, 1000, reached, reached + 1, reached + 60'001});
}

TEST_CASE_METHOD(Download, "connections that bring nothing use up the retries") {
    server.always("archive", GENERATE(Reply{.cut = Reply::Cut::reset}, Reply::close_after(0)));
    CHECK(install({"--retries", "1"}) == exits(4, {server.url() + archive_path}));
    // libcurl itself tries once more when a connection that it had kept turns out to be dead.
    CHECK((server.count("archive") == 2 || server.count("archive") == 3));
}

TEST_CASE_METHOD(Download, "a dropped manifest is fetched again from its start") {
    server.script("redistrib", {Reply::close_after(40)});
    CHECK(install({"--manifest-sha256", manifest_sha256}) == exits(0));
    REQUIRE(server.count("redistrib") == 2);
    CHECK(server.requests("redistrib").back().header("range").empty());
}

TEST_CASE_METHOD(Download, "a stalled transfer is dropped and resumed") {
    server.script("archive", {Reply::stall_after(5000)});
    CHECK(install({"--stall-timeout", "1"}) == exits(0, {"stall"}));
    CHECK(arrived());
    CHECK(offsets() == Offsets{0, 5000});
}

TEST_CASE_METHOD(Download, "a server that never answers is given up") {
    server.always("", {.cut = Reply::Cut::stall});
    CHECK(install({"--stall-timeout", "1", "--retries", "0"}) == exits(4, {"stall", server.url()}));
}

TEST_CASE_METHOD(Download, "a slow transfer is not a stalled one") {
    server.always("archive", {.bytes_per_second = 60'000});
    CHECK(install({"--stall-timeout", "1", "--retries", "0"}) == exits(0));
    CHECK(offsets() == Offsets{0});
}

TEST_CASE_METHOD(Download, "a transfer starts again when Range is ignored, refused or answered wrongly") {
    const auto answer =
        GENERATE(Reply{.range = Reply::Range::ignore}, Reply{.range = Reply::Range::refuse},
                 Reply{.status = 206, .headers = {"Content-Range: bytes 0-3/4"}, .body = "oops"});
    server.script("archive", {Reply::close_after(5000), answer});
    CHECK(install({"--retries", "1"}) == exits(0));
    CHECK(arrived());
    CHECK(offsets().at(1) == 5000);
}

TEST_CASE_METHOD(Download, "a server that ignores Range and always drops is given up") {
    server.always("archive", {.range = Reply::Range::ignore, .cut = Reply::Cut::close, .after = 5000});
    CHECK(install({"--retries", "1"}) == exits(4, {archive_path}));
}

TEST_CASE_METHOD(Download, "a wrong hash gets one fresh start") {
    const Reply damaged{.body = noise(archive_size, 2)};
    SECTION("which mends a resumed transfer whose first part was bad") {
        server.script("archive", {{.body = damaged.body, .cut = Reply::Cut::close, .after = 5000}});
        CHECK(install() == exits(0));
        CHECK(arrived());
        CHECK(offsets() == Offsets{0, 5000, 0});
    }
    SECTION("and no more") {
        server.always("archive", damaged);
        CHECK(install() == exits(3, {sha256_hex(*damaged.body)}));
        CHECK(offsets() == Offsets{0, 0});
    }
}

TEST_CASE("several archives are fetched at once, the largest first") {
    MockRelease release;
    release.add("cuda_cccl");
    release.add("cuda_cupti").files.file("large", noise(20'000));
    release.add("cuda_nvrtc").files.file("middle", noise(10'000));
    Sandbox box;
    box.publish(release);
    Server server(box.source());

    REQUIRE(box.install({"--base-url", server.url(), "--no-cache", "--jobs", "1"}) == exits(0));
    Strings order;
    for (const auto& request : server.requests("archive"))
        order.push_back(request.path.substr(1, request.path.find('/', 1) - 1));
    CHECK(order == Strings{"cuda_cupti", "cuda_nvrtc", "cuda_cccl"});

    server.reset();
    server.always("archive", Reply::stall_after(1));
    const auto run = box.start(box.install_command(
        {"--base-url", server.url(), "--jobs", "3", "-p", "other", "--stall-timeout", "600"}));
    for (const auto& name : order) server.wait_for(name);
    CHECK(run->running());
}

TEST_CASE_METHOD(LargeDownload, "a large archive comes in ranges, and a dropped range resumes alone") {
    bool has_dropped = false;
    server.decide("archive", [&](const HttpRequest& request) {
        return request.offset() > 0 && !std::exchange(has_dropped, true) ? Reply::close_after(1000) : Reply{};
    });
    CHECK(install({"--jobs", "4"}) == exits(0));
    CHECK(arrived());
    auto starts = offsets();
    REQUIRE(starts.size() >= 3);
    CHECK(std::count(starts.begin(), starts.end(), starts.back() - 1000) == 1);
    std::sort(starts.begin(), starts.end());
    CHECK(std::adjacent_find(starts.begin(), starts.end()) == starts.end());
}

TEST_CASE_METHOD(LargeDownload,
                 "a large archive comes whole from a server that ignores Range, or with --jobs 1") {
    server.always("archive", {.range = Reply::Range::ignore});
    CHECK(install({"--jobs", "4", "--retries", "0"}) == exits(0));
    CHECK(arrived());

    server.reset();
    CHECK(install({"--jobs", "1", "-p", "other"}) == exits(0));
    CHECK(offsets() == Offsets{0});
}

TEST_CASE_METHOD(LargeDownload, "every range has an end, and one that is forbidden gets a plain request") {
    const int status = GENERATE(403, 405);
    server.decide("archive", [&](const HttpRequest& request) {
        return request.header("range").empty() ? Reply{} : Reply{.status = status};
    });
    CHECK(install({"--jobs", "4", "--retries", "0"}) == exits(0));
    CHECK(arrived());
    REQUIRE(server.count("archive") == 3);
    for (const auto& request : server.requests("archive"))
        CHECK_FALSE(request.header("range").ends_with('-'));
}

TEST_CASE_METHOD(Download, "a 403 may mean a missing file, and costs none of what has arrived") {
    Server other(box.source());
    server.always("archive", {.status = 403});
    CHECK(install() == exits(4, {"403", "S3", "missing"}));
    server.script("archive", {Reply::close_after(5000)});
    CHECK(install(mirrors({server.url(), other.url()})) == exits(0));
    CHECK(other.requests("archive").at(0).offset() == 5000);
}

TEST_CASE_METHOD(Download, "a trickle is a stall, and is no progress") {
    server.always("archive", {.bytes_per_second = 200});
    CHECK(install({"--stall-timeout", "1", "--retries", "1"}) == exits(4, {"stalled"}));
    CHECK(server.count("archive") == 2);
}

}  // namespace minictk::test
