#include <fmt/format.h>

#include "support/all.hpp"

namespace minictk::test {
namespace {

constexpr std::uint64_t megabyte = 1'000'000;

/// Installs from the archive, again from the packed entry, and verifies, each within `max_memory`.
void install_within(const Sandbox& box, std::uint64_t max_memory, const std::function<void()>& check) {
    const Launch launch{.max_memory = max_memory, .max_open_files = 256};
    const auto run = [&](const Strings& command) {
        auto result = box.start(command, launch)->wait(std::chrono::minutes(10));
        REQUIRE(result == exits(0));
        if (!sanitized()) CHECK(result.peak_memory < max_memory);
        return result;
    };
    for (const std::size_t from_cache : {0U, 1U}) {
        std::filesystem::remove_all(box.prefix());
        const auto result = run(box.install_command({"--jobs", "2"}));
        CHECK(lines_with(result.err, "(cached)") == from_cache);
        check();
    }
    run({"verify", "--jobs", "2"});
}

}  // namespace

TEST_CASE("a file of 3 GB installs in a fraction of that memory", "[scale][slow]") {
    const std::uint64_t pieces = GENERATE(75U, 750U);
    constexpr std::uint64_t piece_size = 8000 * 512;
    Sandbox box;
    if (std::filesystem::space(box.root()).available < 2 * pieces * piece_size)
        SKIP_TEST("the disk is too small");
    // Streams end to end are one xz file, so the test compresses a single piece and never holds the whole.
    const auto piece = xz(noise(1000) + std::string(piece_size - 1000, 'x'));
    auto bytes = xz(tar_header("top/large.bin", pieces * piece_size));
    for (std::uint64_t i = 0; i < pieces; ++i) bytes += piece;
    MockRelease release;
    release.add("cuda_cudart").raw = bytes + xz(std::string(1024, '\0'));
    box.publish(release);
    install_within(box, 270 * megabyte, [&] {
        CHECK(std::filesystem::file_size(box.prefix() / "large.bin") == pieces * piece_size);
    });
}

TEST_CASE("50000 files install in bounded memory", "[scale][slow]") {
    const unsigned count = GENERATE(5'000U, 50'000U);
    Sandbox box;
    {
        Archive files;
        for (unsigned i = 0; i < count; ++i)
            files.file(fmt::format("many/folder-{}/header-{}.h", i / 100, i), std::to_string(i));
        MockRelease release;
        release.add("cuda_cudart").raw = files.bytes();
        box.publish(release);
    }
    install_within(box, 600 * megabyte,
                   [&] { CHECK(snapshot(box.prefix() / "many").files().size() == count); });
}

}  // namespace minictk::test
