#include <map>

#include "base/text/text.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/places.hpp"

using namespace minictk;
using namespace minictk::test;

namespace {

/// docs/architecture.md says what each is for. The first is the public API, in include/.
const Strings layers{"minictk", "base",    "model",   "spec",    "detect", "fetch",
                     "resolve", "install", "project", "toolkit", "cli"};

std::size_t layer_of(const std::string& path) {
    std::size_t layer = 0;
    while (layers.at(layer) != split(path, "\"/").at(0)) ++layer;
    return layer;
}

/// The folder that may include each library's headers.
const std::map<std::string, std::string> third_party{{"<curl/", "fetch/net/"},
                                                     {"<openssl/", "base/sha256"},
                                                     {"<nlohmann/", "base/json/"},
                                                     {"<archive", "fetch/archive/"},
                                                     {"<lzma", "fetch/archive/"},
                                                     {"<zstd", "fetch/archive/"},
                                                     {"<CLI/", "cli/"},
                                                     {"<fmt/", "base/text/"},
                                                     {"<utf8", "base/text/"},
                                                     {"<toml++/", "project/"},
                                                     {"<sys/", "base/sys/"},
                                                     {"<unistd.h", "base/sys/"},
                                                     {"<fcntl.h", "base/sys/"},
                                                     {"<dlfcn.h", "base/sys/"},
                                                     {"<windows.h", "base/s"}};

void check_file(const std::string& path, const std::string& text) {
    for (const auto& line : split(text, "\n")) {
        CAPTURE(line);
        if (line.starts_with("#if") && line.find("_WIN32") != std::string::npos)
            CHECK(path.starts_with("base/sys/"));
        if (!line.starts_with("#include ")) continue;
        const auto header = line.substr(9);
        if (header.starts_with('"')) CHECK(layer_of(header) <= layer_of(path));
        for (const auto& [start, owner] : third_party) {
            if (header.starts_with(start)) CHECK(path.starts_with(owner));
        }
        if (path.starts_with("minictk/") && header.starts_with('<'))
            CHECK(header.find_first_of("./") == std::string::npos);
    }
}

}  // namespace

TEST_CASE("a folder includes only those before it, and each library is used in one place") {
    for (const char* top : {"src", "include"}) {
        const auto files = snapshot(source_folder() / top).files();
        REQUIRE_FALSE(files.empty());
        for (const auto& file : files) {
            CAPTURE(file);
            check_file(file, file_text(source_folder() / top / file));
        }
    }
}
