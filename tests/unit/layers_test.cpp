#include <map>

#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/places.hpp"
#include "text/text.hpp"

using namespace minictk;
using namespace minictk::test;

namespace {

const std::map<std::string, int> layers{
    {"minictk", -1}, {"model", 0},  {"sys", 1},   {"hash", 1},   {"formats", 1}, {"net", 2}, {"archive", 2},
    {"resolve", 2},  {"layout", 2}, {"cache", 3}, {"prefix", 3}, {"acquire", 4}, {"ops", 5}, {"cli", 6}};

const std::map<std::string, std::string> third_party{
    {"<curl/", "net"},    {"<openssl/", "hash"}, {"<nlohmann/", "formats"}, {"<archive", "archive"},
    {"<lzma", "archive"}, {"<zstd", "archive"},  {"<CLI/", "cli"}};

void check_file(const std::string& module, const std::string& text) {
    for (const auto& line : split(text, "\n")) {
        CAPTURE(line);
        if (line.starts_with("#if") && line.find("_WIN32") != std::string::npos) CHECK(module == "sys");
        if (!line.starts_with("#include ")) continue;
        const auto header = line.substr(9);
        if (const auto other = split(header, "\"/").at(0); header.starts_with('"') && other != module) {
            CHECK(layers.at(other) < layers.at(module));
        }
        for (const auto& [start, owner] : third_party) {
            if (header.starts_with(start)) CHECK(module == owner);
        }
        if (module == "minictk" && header.starts_with('<'))
            CHECK(header.find_first_of("./") == std::string::npos);
    }
}

}  // namespace

TEST_CASE("a module includes only lower layers, and each library has one module") {
    for (const char* top : {"src", "include"}) {
        const auto files = snapshot(source_folder() / top).files();
        REQUIRE_FALSE(files.empty());
        for (const auto& file : files) {
            CAPTURE(file);
            check_file(split(file, "/").at(0), file_text(source_folder() / top / file));
        }
    }
}
