#include <map>

#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/places.hpp"
#include "text/text.hpp"

using namespace minictk;
using namespace minictk::test;

namespace {

const std::vector<Strings> layers{
    {"minictk"},      // the public API, in include/
    {"text"},         // strings and encodings
    {"model",         // values: paths, digests, versions, selections, receipts, hints; limits
     "work"},         // threads, events and cancellation
    {"sys",           // files, folders, locks and processes, as *_posix.cpp and *_windows.cpp
     "hash",          // SHA-256
     "json"},         // checked reading, and writing
    {"catalog"},      // what pins/ says
    {"formats"},      // text to model and back
    {"net",           // one transfer; a URL that is safe to print
     "archive",       // verification, checked entries, packs
     "choose",        // pure: versions, names, dependencies, variants, cache keys, what fits a machine
     "layout"},       // pure: where an entry goes, links, collisions
    {"cache",         // entries by digest, the store, and the toolkits that share it
     "prefix"},       // inspect, stage, commit, recover
    {"acquire",       // sources, trust, retry, resume; the Session
     "probe"},        // facts about this machine, a Python environment or a program
    {"intent",        // from what was given to what is meant
     "resolve",       // from manifests to archives
     "unpack",        // from archives to files
     "environment"},  // a toolkit's variables
    {"lockfile",      // reading and updating lock files
     "change",        // from a goal to a changed prefix
     "doctor"},       // judging a toolkit
    {"mirror"},       // filling a mirror
    {"api"},          // the public functions, which call the steps in order
    {"cli"}};         // invocation, commands (a file each), output and action

std::size_t layer_of(const std::string& module) {
    std::size_t layer = 0;
    while (!is_among(module, layers.at(layer))) ++layer;
    return layer;
}

/// All else is the engine, which the command line reaches only through the first of these.
const Strings open_to_cli{"minictk", "text", "sys", "json"};

const std::map<std::string, std::string> third_party{
    {"<curl/", "net"},       {"<openssl/", "hash"}, {"<nlohmann/", "json"}, {"<archive", "archive"},
    {"<lzma", "archive"},    {"<zstd", "archive"},  {"<CLI/", "cli"},       {"<fmt/", "text"},
    {"<toml++/", "formats"}, {"<sys/", "sys"},      {"<unistd.h", "sys"},   {"<fcntl.h", "sys"},
    {"<dlfcn.h", "sys"}};

void check_file(const std::string& module, const std::string& text) {
    for (const auto& line : split(text, "\n")) {
        CAPTURE(line);
        if (line.starts_with("#if") && line.find("_WIN32") != std::string::npos) CHECK(module == "sys");
        if (!line.starts_with("#include ")) continue;
        const auto header = line.substr(9);
        if (const auto other = split(header, "\"/").at(0); header.starts_with('"') && other != module) {
            CHECK(layer_of(other) < layer_of(module));
            if (module == "cli") CHECK(is_among(other, open_to_cli));
        }
        for (const auto& [start, owner] : third_party) {
            if (header.starts_with(start)) CHECK(module == owner);
        }
        if (header.starts_with("<windows.h")) CHECK(is_among(module, {"sys", "hash"}));
        if (module == "minictk" && header.starts_with('<'))
            CHECK(header.find_first_of("./") == std::string::npos);
    }
}

}  // namespace

TEST_CASE(
    "a module includes only lower layers, the command line only the public API, and each library has one "
    "module") {
    for (const char* top : {"src", "include"}) {
        const auto files = snapshot(source_folder() / top).files();
        REQUIRE_FALSE(files.empty());
        for (const auto& file : files) {
            CAPTURE(file);
            check_file(split(file, "/").at(0), file_text(source_folder() / top / file));
        }
    }
}
