#include "toolkit/location.hpp"

#include "base/sha256.hpp"
#include "base/sys/folder.hpp"
#include "base/sys/machine.hpp"
#include "base/text/text.hpp"
#include "fetch/cache/toolkits.hpp"
#include "resolve/components.hpp"

namespace minictk::toolkit {
namespace {

/// Returns a hash of everything that decides a cached toolkit's files. `lock_file` must have only one
/// platform.
std::string selection_key(const LockFile& lock_file) {
    const auto selection = lock_file.selection(Platform::named(lock_file.artifacts.begin()->first));
    auto text = resolve::cache_key(selection);
    for (const auto& artifact : selection.artifacts)
        text += fmt::format("\n{} {}", join(artifact.parts, ","), join(artifact.named_files, ","));
    return hash::sha256(text).hex();
}

}  // namespace

std::string project_id(const sys::Path& project) {
    return hash::sha256(sys::host_platform() + ' ' + sys::text(sys::real_path(project))).hex().substr(0, 16);
}

bool Location::lies_in_project() const {
    return kind == Kind::own_copy ||
           (kind == Kind::named && !project.empty() && sys::lies_in(folder, project));
}

Location Location::holding(const LockFile& lock_file) const {
    auto chosen = *this;
    if (kind == Kind::cached) chosen.folder = cache::toolkit_named(cache, selection_key(lock_file));
    if (kind == Kind::shared)
        chosen.folder = cache::toolkit_named(cache, project_id(project) + '-' + lock_file.cuda().label());
    return chosen;
}

Location Location::already_holding(const LockFile& lock_file) const {
    auto own = holding(lock_file);
    if (!is_in_cache() || read_only_cache.empty() || sys::is_present(own.folder)) return own;
    auto other = *this;
    other.cache = read_only_cache;
    other = other.holding(lock_file);
    return sys::is_present(other.folder) ? other : own;
}

std::vector<sys::Path> Location::other_releases(const std::vector<Version>& releases) const {
    if (cache.empty() || !is_projects()) return {};
    const auto start = project_id(project) + '-';
    auto folders = cache::toolkits_named(cache, start);
    for (const auto& release : releases)
        std::erase(folders, cache::toolkit_named(cache, start + release.label()));
    return folders;
}

std::optional<sys::FileLock> Location::keep_from_pruning(const Reporter& reporter) const {
    return is_in_cache() ? std::optional(cache::use_toolkit(folder, reporter)) : std::nullopt;
}

}  // namespace minictk::toolkit
