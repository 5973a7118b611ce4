#include "install/prefix/stage.hpp"

#include "base/sha256.hpp"
#include "base/text/text.hpp"

namespace minictk::prefix {

sys::Path Stage::next_path() {
    // A file system may lock and search a whole folder for each new name. So after the first few, files are
    // spread over subfolders in rotation. Each subfolder is named after its first file.
    constexpr std::uint64_t spread = 32;
    const std::lock_guard guard(mutex_);
    const auto number = count_++;
    if (is_flat_ || number < spread) return folder_ / std::to_string(number);
    const auto subfolder = folder_ / std::to_string(spread + number % spread);
    if (number < 2 * spread) sys::make_folders(subfolder);
    return subfolder / std::to_string(number);
}

sys::File Stage::create(const Entry& entry) {
    sys::File file(next_path(),
                   entry.executable ? sys::File::Access::create_executable : sys::File::Access::create);
    file.expect_size(entry.size);
    return file;
}

void Stage::record(const sys::Path& path, const Entry& entry) {
    const std::lock_guard guard(mutex_);
    untaken_.emplace(Kind(entry.sha256, entry.executable, std::chrono::seconds(entry.mtime)), path);
    sources_.emplace(entry.sha256, path);
}

void Stage::add(sys::File file, const Entry& entry) {
    file.set_mtime(std::chrono::seconds(entry.mtime));
    file.close();
    record(file.path(), entry);
}

void Stage::add(const Entry& entry, const std::function<void(const sys::Path&)>& make) {
    const auto path = next_path();
    make(path);
    record(path, entry);
}

void Stage::add(std::string_view content, const Entry& entry) {
    auto file = create(entry);
    file.write(content);
    add(std::move(file), entry);
}

std::optional<sys::Path> Stage::find(const Digest& content) const {
    const std::lock_guard guard(mutex_);
    const auto found = sources_.find(content);
    return found != sources_.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<sys::Path> Stage::find(const Entry& entry) const {
    const std::lock_guard guard(mutex_);
    const auto found = untaken_.find({entry.sha256, entry.executable, std::chrono::seconds(entry.mtime)});
    return found != untaken_.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<sys::Path> Stage::take(const std::vector<Entry>& entries, Disk& disk, sys::Time now,
                                   const Reporter& reporter) {
    std::multimap<Digest, RelativePath> installed;
    for (const auto& [path, entry] : disk.listed()) {
        if (entry.is_file()) installed.emplace(entry.sha256, path);
    }

    std::vector<sys::Path> paths;
    std::map<Digest, std::size_t> first_taken;  // the position of the first entry with each content
    for (const auto& entry : entries) {
        reporter.check();
        if (entry.is_link()) {
            sys::make_link(entry.target, paths.emplace_back(next_path()));
            continue;
        }
        const std::chrono::seconds seconds(entry.mtime);
        const auto mtime = std::chrono::floor<std::chrono::seconds>(now) == seconds ? now : seconds;
        const auto twin = first_taken.try_emplace(entry.sha256, paths.size()).first->second;
        auto path = twin < paths.size() ? link_twin(entry, entries[twin], paths[twin]) : std::nullopt;
        if (!path) path = take_staged(entry, mtime);
        if (!path && sources_.contains(entry.sha256))
            path = copy(sources_.at(entry.sha256), entry, mtime, reporter);
        for (auto [old, end] = installed.equal_range(entry.sha256); !path && old != end; ++old) {
            const auto& kept = disk.listed().at(old->second);
            const auto source = sys::below(disk.root(), kept.path);
            if (shared_.contains(entry.sha256) && disk.has_content(kept))
                path = link_twin(entry, kept, source);
            if (!path && disk.status(kept.path).is_file()) path = copy(source, entry, mtime, reporter);
        }
        if (!path) {
            throw Error(ErrorKind::check,
                        fmt::format("the prefix no longer has the content for {}", entry.path.str()),
                        hint::run("run {} first", "verify --repair"));
        }
        paths.push_back(std::move(*path));
    }
    return paths;
}

std::optional<sys::Path> Stage::link_twin(const Entry& entry, const Entry& twin, const sys::Path& source) {
    if (!shared_.contains(entry.sha256) || entry.mtime != twin.mtime || entry.executable != twin.executable)
        return std::nullopt;
    auto path = next_path();
    return sys::try_hard_link(source, path) ? std::nullopt : std::optional(std::move(path));
}

std::optional<sys::Path> Stage::take_staged(const Entry& entry, sys::Time mtime) {
    auto found = untaken_.find({entry.sha256, entry.executable, mtime});
    if (found == untaken_.end()) {
        found = untaken_.lower_bound({entry.sha256, entry.executable, sys::Time::min()});
        if (!may_change_times_ ||
            found == untaken_.upper_bound({entry.sha256, entry.executable, sys::Time::max()}))
            return std::nullopt;
        sys::File(found->second, sys::File::Access::update).set_mtime(mtime);
    }
    return std::move(untaken_.extract(found).mapped());
}

std::optional<sys::Path> Stage::copy(const sys::Path& source, const Entry& entry, sys::Time mtime,
                                     const Reporter& reporter) {
    auto file = create(entry);
    hash::Sha256 hasher;
    sys::File(source, sys::File::Access::read).read_range(0, entry.size, [&](std::string_view bytes) {
        reporter.check();
        hasher.update(bytes);
        file.write(bytes);
    });
    file.set_mtime(mtime);
    file.close();
    return hasher.finish() == entry.sha256 ? std::optional(file.path()) : std::nullopt;
}

}  // namespace minictk::prefix
