#include "install/prefix/disk.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/sha256.hpp"
#include "base/sys/file.hpp"
#include "base/text/text.hpp"

namespace minictk::prefix {
namespace {

bool holds_files(const sys::Path& path) {
    if (!sys::status(path).is_folder()) return true;
    try {
        const auto names = sys::list(path);
        return std::ranges::any_of(names,
                                   [&](const auto& name) { return holds_files(path / sys::native(name)); });
    } catch (const Error& error) {
        if (!is_about_a_file(error)) throw;
        return true;  // a folder that cannot be read is not known to be empty
    }
}

}  // namespace

Disk::Disk(sys::Path root, std::optional<Receipt> receipt, const Reporter& reporter)
    : root_(std::move(root)), receipt_(std::move(receipt)), reporter_(reporter) {}

const Tree& Disk::listed() const {
    if (!listed_) listed_ = receipt_ ? receipt_->tree() : Tree();
    return *listed_;
}

const Disk::Keys& Disk::keys() const {
    if (keys_) return *keys_;
    Keys made;
    for (const auto& [path, entry] : listed()) {
        if (!entry.is_folder()) made.files.insert(key(path.str()));
    }
    for (const auto& folder : folders_of(listed())) made.folders.insert(key(folder.str()));
    return keys_.emplace(std::move(made));
}

std::string Disk::key(const std::string& path) {
    return sys::on_windows ? lowercase(path) : path;
}

void Disk::look_again() {
    statuses_.clear();
    mounts_.reset();
}

sys::Status Disk::status(const RelativePath& path) {
    if (const auto known = statuses_.find(path.str()); known != statuses_.end()) return known->second;
    const bool is_reachable = path.empty() || status(path.parent()).is_folder();
    return statuses_[path.str()] = is_reachable ? sys::status(sys::below(root_, path)) : sys::Status();
}

bool Disk::is_untouched(const Entry& entry) {
    const auto found = status(entry.path);
    return entry.is_file() && found.is_file() && found.size == entry.size && found.mtime == entry.mtime &&
           (found.executable || !entry.executable);
}

bool Disk::seems_intact(const Entry& entry) {
    return is_untouched(entry) ||
           ((!entry.executable || status(entry.path).executable) && has_content(entry));
}

bool Disk::has_content(const Entry& entry) {
    const auto found = status(entry.path);
    const auto path = sys::below(root_, entry.path);
    if (entry.is_folder()) return found.is_folder();
    if (entry.is_link()) return found.is_link() && sys::read_link(path) == entry.target;
    return found.is_file() && found.size == entry.size && hash_file(path, reporter_) == entry.sha256;
}

std::optional<std::string> Disk::foreign_link(const RelativePath& path) {
    if (is_listed(path.str()) || !status(path).is_link()) return std::nullopt;
    const auto link = sys::below(root_, path);
    const auto end = sys::real_path(link);
    const auto inside = end.lexically_relative(root_);
    if (inside.empty() || *inside.begin() == "..") return "/";
    const auto target = sys::text(end.lexically_relative(link.parent_path()));
    return sys::on_windows ? replace_all(target, "\\", "/") : target;
}

std::vector<ForeignFile> Disk::foreign_files(const RelativePath& folder) const {
    std::vector<ForeignFile> found;
    find_foreign(folder.str(), found);
    return found;
}

void Disk::find_foreign(const std::string& folder, std::vector<ForeignFile>& found) const {
    for (const auto& name : sys::list(root_ / sys::native(folder))) {
        const auto relative = folder.empty() ? name : std::string(folder).append("/").append(name);
        if (relative == state_folder) continue;
        const auto known = statuses_.find(relative);
        const auto status =
            known != statuses_.end() ? known->second : sys::status(root_ / sys::native(relative));
        if (!status.is_folder()) {
            if (!is_listed(relative)) found.push_back({.name = relative});
        } else if (is_listed_folder(relative)) {
            find_foreign(relative, found);
        } else {
            // The root of a volume has `lost+found`, which only the root user can read. It counts as empty.
            const bool is_volumes_own = relative == "lost+found";
            found.push_back({.name = relative,
                             .holds_files = !is_volumes_own && holds_files(root_ / sys::native(relative))});
        }
    }
}

const std::vector<std::string>& Disk::mounts() {
    if (!mounts_) mounts_ = sys::mounts_below(root_);
    return *mounts_;
}

bool Disk::touches_mount(const std::string& path) {
    return std::ranges::any_of(mounts(), [&](const std::string& mount) {
        return (mount + '/').starts_with(path + '/') || path.starts_with(mount + '/');
    });
}

std::set<RelativePath> folders_of(const Tree& tree) {
    std::set<RelativePath> folders;
    for (const auto& [path, entry] : tree) {
        auto folder = entry.is_folder() ? path : path.parent();
        while (!folder.empty() && folders.insert(folder).second) folder = folder.parent();
    }
    return folders;
}

Digest hash_file(const sys::Path& path, const Reporter& reporter) {
    const sys::File file(path, sys::File::Access::read);
    hash::Sha256 hasher;
    file.read_range(0, file.size(), [&](std::string_view bytes) {
        reporter.check();
        hasher.update(bytes);
    });
    return hasher.finish();
}

}  // namespace minictk::prefix
