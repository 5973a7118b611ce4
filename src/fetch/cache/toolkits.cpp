#include "fetch/cache/toolkits.hpp"

#include "base/sha256.hpp"
#include "base/sys/folder.hpp"
#include "base/sys/machine.hpp"
#include "fetch/cache/buckets.hpp"
#include "fetch/cache/upkeep.hpp"

namespace minictk::cache {
namespace {

constexpr std::string_view use_lock_name = "lock";

/// How the names of a project's entries start. The platform counts, since machines of several kinds may share
/// a home folder.
std::string project_key(const sys::Path& project_file) {
    const auto folder = sys::text(sys::real_path(project_file.parent_path()));
    return hash::sha256(sys::host_platform() + ' ' + folder).hex().substr(0, 16) + '-';
}

}  // namespace

sys::Path toolkit_prefix(const sys::Path& entry) {
    return entry / "cuda";
}

sys::Path toolkit_with_key(const sys::Path& cache, const Digest& key) {
    return toolkit_prefix(sys::real_path(cache) / bucket::toolkits / key.hex());
}

sys::Path toolkit_of_project(const sys::Path& cache, const sys::Path& project_file,
                             const std::optional<Version>& release) {
    return toolkit_prefix(sys::real_path(cache) / bucket::toolkits /
                          (project_key(project_file) + (release ? release->label() : "unlocked")));
}

std::optional<sys::Path> toolkit_beside(const sys::Path& prefix, const sys::Path& project_file,
                                        const Version& release) {
    const auto cache = cache_of(prefix);
    if (!cache || !sys::text(prefix.parent_path().filename()).starts_with(project_key(project_file)))
        return std::nullopt;
    return toolkit_of_project(*cache, project_file, release);
}

std::optional<sys::Path> cache_of(const sys::Path& prefix) {
    const auto entry = prefix.parent_path();
    if (prefix != toolkit_prefix(entry) || entry.parent_path().filename() != bucket::toolkits)
        return std::nullopt;
    return entry.parent_path().parent_path();
}

std::optional<sys::FileLock> use_toolkit(const sys::Path& prefix, const Reporter& reporter) {
    if (!cache_of(prefix)) return std::nullopt;
    auto lock = sys::FileLock::acquire(prefix.parent_path() / use_lock_name, sys::FileLock::Kind::shared,
                                       reporter, "waiting for another minictk, which is pruning the cache");
    sys::touch(prefix.parent_path());
    return lock;
}

bool remove_toolkit(const sys::Path& entry) {
    auto lock = sys::FileLock::try_acquire(entry / use_lock_name, sys::FileLock::Kind::transient);
    if (!lock || !lock->is_exclusive()) return false;
    for (const auto& name : sys::list(entry)) {
        if (name != use_lock_name) discard_or_throw(entry / sys::native(name));
    }
    lock.reset();
    sys::try_remove_empty_folder(entry);
    return true;
}

}  // namespace minictk::cache
