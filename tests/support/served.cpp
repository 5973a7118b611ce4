#include "support/served.hpp"

#include <algorithm>

#include "base/text/text.hpp"

namespace minictk::test {

Strings Served::served(const Strings& arguments) const {
    return arguments + Strings{"--base-url", server.url()};
}

Result Served::install(const Strings& flags, const std::string& version) const {
    return box.run(served({"install", version}) + flags);
}

Strings Served::fetched() {
    Strings components;
    for (const auto& request : server.requests("-archive.")) {
        const auto name = split(request.path, "/").back();
        components.push_back(name.substr(0, name.find('-')));
    }
    std::sort(components.begin(), components.end());
    server.reset();
    return components;
}

Snapshot Served::fresh(const Strings& flags, const std::string& version) const {
    const TempDir folder;
    const auto result = box.run(Strings{"install", version, "--base-url", text(box.source()), "--no-cache",
                                        "-p", text(folder / "p")} +
                                flags);
    if (result.exit_code != 0) throw std::runtime_error(result.command + '\n' + result.err);
    return snapshot(folder / "p");
}

MockRelease small_release(const std::string& version, const Strings& keys) {
    MockRelease release(version);
    for (const auto& key : keys) {
        for (const std::string name : {"cuda_cupti", "cuda_nvrtc", "libcublas"})
            release.add(name, key).files.file("share/" + name + "/" + version + ".txt", name + version);
    }
    return release;
}

std::string commit_path(const Result& result) {
    for (const auto* name : {"rename", "swap", "journal"}) {
        if (result.err.find(std::string("commit: ") + name) != std::string::npos) return name;
    }
    return "";
}

void flip_byte(const Path& file) {
    const auto time = std::filesystem::last_write_time(file);
    auto bytes = file_text(file);
    bytes.at(bytes.size() / 2) ^= 1;
    put_file(file, bytes);
    std::filesystem::last_write_time(file, time);
}

void edit_file(const Path& file, std::string_view from, std::string_view to) {
    const auto bytes = file_text(file);
    if (bytes.find(from) == std::string::npos)
        throw std::logic_error(text(file) + " does not hold " + std::string(from));
    put_file(file, replace_all(bytes, from, to));
}

}  // namespace minictk::test
