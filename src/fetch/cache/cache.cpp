#include "fetch/cache/cache.hpp"

#include "base/errors.hpp"
#include "base/limits.hpp"
#include "base/sys/folder.hpp"
#include "base/text/text.hpp"
#include "fetch/cache/upkeep.hpp"

namespace minictk::cache {
namespace {

/// Reads a small entry and marks it as used. Returns an empty string if the path is missing, is not a file,
/// or is too large.
std::string read_small(const sys::Path& path) {
    const auto found = sys::status(path);
    if (!found.is_file() || found.size > limits::manifest_bytes) return {};
    sys::touch(path);
    return sys::read_file(path, limits::manifest_bytes);
}

}  // namespace

sys::Path Cache::place(std::string_view bucket, const Digest& digest) const {
    return root_ / bucket / digest.hex();
}

sys::Path Cache::find(std::string_view bucket, const Digest& digest) const {
    const auto other = read_only_ / bucket / digest.hex();
    const auto own = place(bucket, digest);
    return !read_only_.empty() && !sys::is_present(own) && sys::is_present(other) ? other : own;
}

std::optional<std::string> Cache::manifest(const Digest& digest) const {
    auto bytes = read_small(find(bucket::manifests, digest));
    return hash::sha256(bytes) == digest ? std::optional(std::move(bytes)) : std::nullopt;
}

std::optional<std::string> Cache::last_seen_manifest(std::string_view key) const {
    const auto digest = Digest::parse(read_small(find(bucket::seen, hash::sha256(key))));
    return digest ? manifest(*digest) : std::nullopt;
}

void Cache::keep_manifest(std::string_view bytes, std::string_view key) {
    try_writing([&] {
        if (last_seen_manifest(key) == bytes) return;
        for (const auto name : {bucket::manifests, bucket::seen}) sys::make_folders(root_ / name);
        const auto digest = hash::sha256(bytes);
        sys::write_file(about_to_add(place(bucket::manifests, digest)), bytes);
        sys::write_file(about_to_add(place(bucket::seen, hash::sha256(key))), digest.hex());
    });
}

std::optional<std::string> Cache::recall(std::string_view key) const try {
    const auto path = use(bucket::seen, hash::sha256(key));
    return path ? std::optional(sys::read_file(*path, limits::index_bytes)) : std::nullopt;
} catch (const Error&) {
    return std::nullopt;
}

void Cache::remember(std::string_view key, std::string_view answer) {
    try_writing([&] {
        sys::make_folders(root_ / bucket::seen);
        sys::write_file(place(bucket::seen, hash::sha256(key)), answer);
    });
}

bool Cache::may_have(std::string_view bucket, const Digest& digest) const {
    try {
        return sys::status(find(bucket, digest)).exists();
    } catch (const Error&) {
        return true;
    }
}

std::optional<sys::Path> Cache::use(std::string_view bucket, const Digest& digest) const {
    auto path = find(bucket, digest);
    if (!sys::status(path).exists()) return std::nullopt;
    sys::touch(path);
    return path;
}

std::optional<archive::VerifiedArchive> Cache::original(const Digest& digest) const {
    const auto path = use(bucket::original, digest);
    if (!path) return std::nullopt;
    auto archive = archive::Verifier::check(*path, digest, reporter_);
    if (!archive) throw bad_content("its hash does not match");
    return archive;
}

void Cache::report_unusable(std::string_view bucket, const Digest& digest, const Error& error) const {
    const auto path = find(bucket, digest);
    const bool is_damaged = error.cause() == ErrorCause::bad_content && path == place(bucket, digest);
    reporter_.warn(fmt::format("{} cache entry {}: {}", is_damaged ? "dropping the damaged" : "not using the",
                               sys::text(path), error.what()));
    if (is_damaged) discard(path);
}

std::optional<Cache::Reservation> Cache::reserve(const Digest& digest, std::string_view name) {
    const auto path = [&](std::string_view suffix) { return place(bucket::partial, digest).concat(suffix); };
    std::optional<Reservation> result;
    try_writing([&] {
        auto lock = sys::FileLock::acquire(path(".lock"), sys::FileLock::Kind::transient, reporter_,
                                           fmt::format("waiting for another run to fetch {}", name));
        lock.require_exclusive();
        result = Reservation{
            .lock = std::move(lock), .download = about_to_add(path(".download")), .pack = path(".pack")};
    });
    return result;
}

void Cache::keep(const sys::Path& finished, std::string_view bucket, const Digest& digest) {
    try_writing([&] {
        const auto path = about_to_add(place(bucket, digest));
        discard(path);
        sys::make_folders(path.parent_path());
        sys::move(finished, path);
    });
}

bool Cache::try_writing(const std::function<void()>& write) {
    if (has_made_room_) return false;
    try {
        write();
        const std::lock_guard guard(mutex_);
        if (!is_hidden_from_git_) hide_from_git(root_);
        is_hidden_from_git_ = true;
        return true;
    } catch (const Error& error) {
        if (!is_about_a_file(error) && error.cause() != ErrorCause::no_memory) throw;
        if (!has_warned_.exchange(true))
            reporter_.warn(fmt::format("continuing without writing to the cache: {}", error.what()));
        return false;
    }
}

sys::Path Cache::about_to_add(sys::Path path) {
    const std::lock_guard guard(mutex_);
    if (!sys::is_present(path)) added_.insert(path);
    return path;
}

bool Cache::make_room_for(const sys::Path& folder) {
    // Disks are compared by total size, since in a container one disk can have several device numbers.
    const auto ours = sys::space(root_);
    const auto theirs = sys::space(folder);
    if (has_made_room_ || added_.empty() || !ours || !theirs || ours->total != theirs->total) return false;
    has_made_room_ = true;
    reporter_.warn(
        "continuing without writing to the cache: the disk has no room for both the toolkit and the cache");
    remove_items(root_, [&](const Item& item) { return added_.contains(item.path); });
    return true;
}

}  // namespace minictk::cache
