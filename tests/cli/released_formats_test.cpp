#include "model/formats/documents.hpp"
#include "model/formats/pins.hpp"
#include "support/all.hpp"

using namespace minictk;
using namespace minictk::test;

// The files in tests/formats were written by releases, from a made-up toolkit. They are never edited: a new
// format gets new files.

TEST_CASE("a format 1 lock file installs from a format 1 cache, and a format 1 receipt gains today's paths") {
    const Sandbox box;
    const auto samples = source_folder() / "tests/formats";
    std::filesystem::copy(samples / "cache-1", box.cache(), std::filesystem::copy_options::recursive);
    const Strings install{"install",
                          "--lock",
                          text(samples / "lock-1.json"),
                          "--host-platform",
                          "linux-64",
                          "--exclude",
                          "*.a",
                          "--offline",
                          "--base-url",
                          "nowhere"};
    REQUIRE(box.run(install) == exits(0));
    CHECK(file_text(box.prefix() / "lib64/libdnn.so") == "dnn\n");
    if (sys::on_windows) return;

    const auto receipt = box.prefix() / ".minictk/receipt.json";
    const auto current = snapshot(box.prefix());
    std::filesystem::remove_all(box.prefix() / "targets");
    std::filesystem::remove_all(box.cache());
    put_file(receipt, file_text(samples / "receipt-1.json"));
    CHECK(box.run({"verify"}) == exits(0));
    REQUIRE(box.run(install) == exits(0));
    CHECK(snapshot(box.prefix()) == current);
}

TEST_CASE("a format 1 journal and pins file open whole") {
    const auto journal = file_text(source_folder() / "tests/formats/journal-1.json");
    CHECK(formats::write_journal(formats::read_journal(journal, "test")) == journal);
    const auto pins = formats::read_pins(file_text(source_folder() / "tests/formats/pins-1.tsv"), "test");
    REQUIRE(pins.size() == 1);
    CHECK(pins[0].release.version.label() == "13.0.2");
}

TEST_CASE("a format 2 lock file and receipt open whole") {
    const auto as_format_3 = [](const std::string& text) {
        return replace_all(text, "\"format\": 2", "\"format\": 3");
    };
    const auto lock = file_text(source_folder() / "tests/formats/lock-2.json");
    auto lines = split(formats::write_lock_file(formats::read_lock_file(lock, "test")), "\n");
    std::erase_if(lines,
                  [](const std::string& line) { return line.find("archives_sha256") != std::string::npos; });
    CHECK(lines == split(as_format_3(lock), "\n"));
    const auto receipt = file_text(source_folder() / "tests/formats/receipt-2.json");
    CHECK(replace_all(formats::write_receipt(formats::read_receipt(receipt, "test")), "  \"layout\": 0,\n",
                      "") == as_format_3(receipt));
}

TEST_CASE("a format 2 pack installs from a mirror, and one that a cache made from that cache") {
    const Sandbox box;
    const auto samples = source_folder() / "tests/formats";
    const bool is_cached = GENERATE(false, true);
    if (is_cached)
        std::filesystem::copy(samples / "cache-2", box.cache(), std::filesystem::copy_options::recursive);
    REQUIRE(box.run({"install", "--lock", text(samples / "lock-2-packed.json"), "--host-platform", "linux-64",
                     "--mirror", text(samples / "mirror-2"), "--allow-unpinned"}) ==
            exits(0, {is_cached ? "(cached)" : "packed)"}));
    CHECK(file_text(box.prefix() / "include/a.h") == "header\n");
    CHECK(file_text(box.prefix() / "lib64/liba_static.a") == "static\n");
}
