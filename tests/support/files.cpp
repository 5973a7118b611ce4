#include "support/files.hpp"

#include <fmt/format.h>

#include <cstring>
#include <fstream>
#include <random>

#include "base/sha256.hpp"
#include "base/sys/file.hpp"
#include "base/sys/folder.hpp"

namespace minictk::test {
namespace {

namespace fs = std::filesystem;

std::string file_hash(const Path& path) {
    hash::Sha256 hasher;
    const sys::File file(path, sys::File::Access::read);
    file.read_range(0, file.size(), [&](std::string_view bytes) { hasher.update(bytes); });
    return hasher.finish().hex();
}

void record(const Path& path, const std::string& name, Snapshot& result) {
    const auto status = sys::status(path);
    // That lock is made by the first command that runs with a toolkit.
    if (!status.exists() || name.ends_with(".minictk/use")) return;
    const auto mode = static_cast<unsigned>(fs::symlink_status(path).permissions());
    auto& entry = result.entries[name];
    if (status.is_link()) {
        entry = "link to " + sys::read_link(path);
    } else if (status.is_file()) {
        const bool is_bookkeeping = ("/" + name).find("/.minictk/") != std::string::npos;
        entry = fmt::format("file {:o} {} {}", mode, is_bookkeeping ? 0 : status.mtime, file_hash(path));
    } else {
        entry = fmt::format("{} {:o}", status.is_folder() ? "folder" : "other", mode);
    }
    if (!status.is_folder()) return;
    for (const auto& child : sys::list(path)) {
        record(path / sys::native(child), name == "." ? child : fmt::format("{}/{}", name, child), result);
    }
}

}  // namespace

TempDir::TempDir()
    : path_(sys::real_path(fs::temp_directory_path()) /
            ("minictk-test-" + sha256_hex(sys::unique_name()).substr(0, 12))) {
    fs::create_directory(path_);
}

TempDir::~TempDir() {
    sys::remove_tree(path_);
}

void put_file(const Path& path, std::string_view bytes) {
    fs::create_directories(path.parent_path());
    std::ofstream stream(path, std::ios::binary);
    stream.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    stream.close();
    if (!stream) throw std::runtime_error("cannot write " + text(path));
}

std::string file_text(const Path& path) {
    return sys::read_file(path, std::uint64_t{1} << 30);
}

bool present(const Path& path) {
    return sys::status(path).exists();
}

Strings names_in(const Path& folder) {
    return sys::list(folder);
}

std::string sha256_hex(std::string_view bytes) {
    return hash::sha256(bytes).hex();
}

std::string noise(std::size_t size, std::uint64_t seed) {
    std::mt19937_64 random(seed);
    std::string bytes(size + sizeof(std::uint64_t), '\0');
    for (std::size_t at = 0; at < size; at += sizeof(std::uint64_t)) {
        const std::uint64_t word = random();
        std::memcpy(&bytes[at], &word, sizeof word);
    }
    bytes.resize(size);
    return bytes;
}

Snapshot Snapshot::without(const std::string& path) const {
    auto result = *this;
    std::erase_if(result.entries,
                  [&](const auto& entry) { return (entry.first + "/").starts_with(path + "/"); });
    return result;
}

Strings Snapshot::files() const {
    Strings paths;
    for (const auto& [path, description] : entries) {
        if (!description.starts_with("folder")) paths.push_back(path);
    }
    return paths;
}

std::ostream& operator<<(std::ostream& stream, const Snapshot& snapshot) {
    if (snapshot.entries.empty()) return stream << "(nothing there)";
    for (const auto& [path, description] : snapshot.entries) {
        stream << path << ": " << description.substr(0, 40) << '\n';
    }
    return stream;
}

Snapshot snapshot(const Path& folder) {
    Snapshot result;
    record(folder, ".", result);
    return result;
}

}  // namespace minictk::test
