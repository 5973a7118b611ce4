#include "prefix/stage.hpp"

#include <fmt/core.h>

#include "hash/sha256.hpp"

namespace minictk::prefix {

sys::Path Stage::next_path() {
    return folder_ / std::to_string(count_++);
}

sys::File Stage::create(bool executable) {
    return {next_path(), executable ? sys::File::Access::create_executable : sys::File::Access::create};
}

void Stage::add(sys::File file, const Entry& entry) {
    file.set_mtime(entry.mtime);
    file.close();
    const std::lock_guard guard(mutex_);
    unclaimed_.emplace(entry.sha256, Blob{file.path(), entry.executable, entry.mtime});
    sources_.emplace(entry.sha256, file.path());
}

void Stage::add(std::string_view content, const Entry& entry) {
    auto file = create(entry.executable);
    file.write(content);
    add(std::move(file), entry);
}

bool Stage::has(const Digest& content) const {
    const std::lock_guard guard(mutex_);
    return sources_.contains(content);
}

std::vector<sys::Path> Stage::claim(const std::vector<Entry>& entries, Disk& disk, const Reporter& reporter) {
    std::multimap<Digest, RelativePath> installed;
    for (const auto& [path, entry] : disk.listed()) {
        if (entry.is_file()) installed.emplace(entry.sha256, path);
    }

    std::vector<sys::Path> paths;
    for (const auto& entry : entries) {
        reporter.check();
        if (entry.is_link()) {
            sys::make_link(entry.target, paths.emplace_back(next_path()));
            continue;
        }
        auto path = take_blob(entry);
        if (!path && sources_.contains(entry.sha256)) path = copy(sources_.at(entry.sha256), entry, reporter);
        for (auto [old, end] = installed.equal_range(entry.sha256); !path && old != end; ++old) {
            if (disk.status(old->second).is_file())
                path = copy(sys::below(disk.root(), old->second), entry, reporter);
        }
        if (!path) {
            throw Error(ErrorKind::check,
                        fmt::format("the prefix no longer has the content for {}", entry.path.str()),
                        "run `minictk verify --repair` first");
        }
        paths.push_back(std::move(*path));
    }
    return paths;
}

std::optional<sys::Path> Stage::take_blob(const Entry& entry) {
    // Only the first few are tried: thousands of equal files with different times must not take quadratic
    // time.
    auto blob = unclaimed_.lower_bound(entry.sha256);
    for (int tried = 0; tried < 16 && blob != unclaimed_.end() && blob->first == entry.sha256;
         ++tried, ++blob) {
        if (blob->second.executable != entry.executable || blob->second.mtime != entry.mtime) continue;
        return std::move(unclaimed_.extract(blob).mapped().path);
    }
    return std::nullopt;
}

std::optional<sys::Path> Stage::copy(const sys::Path& source, const Entry& entry, const Reporter& reporter) {
    auto file = create(entry.executable);
    hash::Sha256 hasher;
    sys::File(source, sys::File::Access::read).read_range(0, entry.size, [&](std::string_view bytes) {
        reporter.check();
        hasher.update(bytes);
        file.write(bytes);
    });
    file.set_mtime(entry.mtime);
    file.close();
    return hasher.finish() == entry.sha256 ? std::optional(file.path()) : std::nullopt;
}

}  // namespace minictk::prefix
