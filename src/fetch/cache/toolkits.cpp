#include "fetch/cache/toolkits.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "base/sha256.hpp"
#include "base/sys/folder.hpp"
#include "base/text/text.hpp"
#include "fetch/cache/buckets.hpp"
#include "fetch/cache/upkeep.hpp"
#include "model/receipt.hpp"

namespace minictk::cache {
namespace {

constexpr std::string_view use_lock_name = "lock";
constexpr std::string_view project_name = "project";

}  // namespace

sys::Path toolkit_prefix(const sys::Path& entry) {
    return entry / "cuda";
}

sys::Path toolkit_named(const sys::Path& cache, const std::string& name) {
    return toolkit_prefix(sys::real_path(cache / bucket::toolkits) / name);
}

std::vector<sys::Path> toolkits_named(const sys::Path& cache, const std::string& start) {
    std::vector<sys::Path> prefixes;
    for (const auto& name : sys::list(cache / bucket::toolkits)) {
        if (name.starts_with(start)) prefixes.push_back(toolkit_named(cache, name));
    }
    return prefixes;
}

void set_project(const sys::Path& prefix, const sys::Path& project) {
    const auto file = prefix.parent_path() / project_name;
    if (!sys::is_present(file)) sys::write_file(file, sys::text(project));
}

sys::Path project_of(const sys::Path& prefix) {
    const auto file = prefix.parent_path() / project_name;
    return sys::status(file).is_file() ? sys::native(sys::read_file(file, limits::mib)) : sys::Path();
}

void keep_for(const sys::Path& prefix, const sys::Path& user) {
    sys::write_file(prefix.parent_path() / ("user-" + hash::sha256(sys::text(user)).hex().substr(0, 16)),
                    sys::text(user));
}

bool is_kept(const sys::Path& prefix) {
    const auto entry = prefix.parent_path();
    return std::ranges::any_of(sys::list(entry), [&](const std::string& name) {
        const auto user =
            name.starts_with("user-") ? sys::native(sys::read_file(entry / name, limits::mib)) : sys::Path();
        return !user.empty() && sys::is_present(user) &&
               sys::read_file(user, limits::index_bytes).find(sys::text(entry.filename())) !=
                   std::string::npos;
    });
}

sys::FileLock use_toolkit(const sys::Path& prefix, const Reporter& reporter) try {
    auto lock = sys::FileLock::acquire(prefix.parent_path() / use_lock_name, sys::FileLock::Kind::shared,
                                       reporter, "waiting for another minictk, which is pruning the cache");
    sys::touch(prefix.parent_path());
    return lock;
} catch (const Error& error) {
    if (error.cause() != ErrorCause::no_permission) throw;
    throw failed(error.what(), "name a cache that you can write to with MINICTK_CACHE_DIR", error.cause());
}

bool remove_toolkit(const sys::Path& entry) {
    auto lock = sys::FileLock::try_acquire(entry / use_lock_name, sys::FileLock::Kind::transient);
    if (!lock || !lock->is_exclusive()) return false;
    // A command that named this toolkit by its path holds only the prefix's own lease, so check that lease
    // too.
    const auto lease = toolkit_prefix(entry) / state_folder / lease_name;
    if (sys::is_present(lease) && !sys::FileLock::try_acquire(lease, sys::FileLock::Kind::permanent))
        return false;
    for (const auto& name : sys::list(entry)) {
        if (name != use_lock_name) discard_or_throw(entry / sys::native(name));
    }
    lock.reset();
    sys::try_remove_empty_folder(entry);
    return true;
}

}  // namespace minictk::cache
