#include "cache/cache.hpp"

#include <fmt/core.h>

#include "archive/pack.hpp"
#include "cache/buckets.hpp"
#include "hash/contents.hpp"
#include "model/limits.hpp"
#include "sys/folder.hpp"

namespace minictk::cache {
namespace {

std::optional<std::string> try_read(const sys::Path& path) {
    try {
        return sys::read_file(path, limits::manifest_bytes);
    } catch (const Error&) {
        return std::nullopt;
    }
}

}  // namespace

sys::Path Cache::place(std::string_view bucket, const Digest& digest) const {
    return root_ / bucket / digest.hex();
}

std::optional<std::string> Cache::manifest(const Digest& digest) const {
    const auto path = place(bucket::manifests, digest);
    auto bytes = try_read(path);
    if (!bytes || hash::sha256(*bytes) != digest) return std::nullopt;
    sys::touch(path);
    return bytes;
}

std::optional<std::string> Cache::last_seen_manifest(std::string_view key) const {
    const auto path = place(bucket::seen, hash::sha256(key));
    const auto digest = Digest::parse(try_read(path).value_or(""));
    if (!digest) return std::nullopt;
    sys::touch(path);
    return manifest(*digest);
}

void Cache::keep_manifest(std::string_view bytes, std::string_view key) {
    if (last_seen_manifest(key) == bytes) return;
    try_writing([&] {
        for (const auto name : {bucket::manifests, bucket::seen}) sys::make_folders(root_ / name);
        const auto digest = hash::sha256(bytes);
        sys::write_file(place(bucket::manifests, digest), bytes);
        sys::write_file(place(bucket::seen, hash::sha256(key)), digest.hex());
    });
}

bool Cache::has_packed(const Digest& digest) const {
    return sys::is_present(place(bucket::packed, digest));
}

bool Cache::has_original(const Digest& digest) const {
    return sys::is_present(place(bucket::original, digest));
}

std::unique_ptr<archive::Unpacker> Cache::packed(const Digest& digest,
                                                 const std::optional<Digest>& contents) {
    if (!has_packed(digest)) return nullptr;
    const auto path = place(bucket::packed, digest);
    try {
        auto pack = archive::open_pack(path, digest);
        if (contents && hash::contents(pack->index()) != *contents) {
            throw Error(ErrorKind::check, "its files do not match the recorded content hash");
        }
        sys::touch(path);
        return pack;
    } catch (const Error& error) {
        drop(path, error.what());
        return nullptr;
    }
}

std::optional<archive::VerifiedArchive> Cache::original(const Digest& digest, std::uint64_t size) {
    if (!has_original(digest)) return std::nullopt;
    const auto path = place(bucket::original, digest);
    auto archive = archive::Verifier::check(path, digest, size, reporter_);
    if (archive) {
        sys::touch(path);
    } else {
        drop(path, "its hash does not match");
    }
    return archive;
}

void Cache::drop_packed(const Digest& digest, std::string_view why) {
    drop(place(bucket::packed, digest), why);
}

void Cache::drop(const sys::Path& entry, std::string_view why) {
    reporter_.warn(fmt::format("dropping the damaged cache entry {}: {}", sys::text(entry), why));
    sys::remove_tree(entry);
}

std::optional<Cache::Claim> Cache::claim(const Digest& digest, std::string_view name) {
    const auto path = [&](std::string_view suffix) { return place(bucket::partial, digest).concat(suffix); };
    std::optional<Claim> result;
    try_writing([&] {
        auto lock = sys::FileLock::acquire(path(".lock"), sys::FileLock::Lifetime::transient, reporter_,
                                           fmt::format("waiting for another run to fetch {}", name));
        result = Claim{std::move(lock), path(".download"), path(".pack")};
    });
    return result;
}

void Cache::keep_original(const Claim& claim, const Digest& digest) {
    try_writing([&] {
        sys::make_folders(root_ / bucket::original);
        sys::move(claim.download, place(bucket::original, digest));
    });
}

void Cache::keep_packed(const Claim& claim, const Digest& digest) {
    try_writing([&] {
        sys::make_folders(root_ / bucket::packed);
        sys::remove_tree(place(bucket::packed, digest));
        sys::move(claim.pack, place(bucket::packed, digest));
    });
}

bool Cache::try_writing(const std::function<void()>& write) {
    try {
        write();
        return true;
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::failure) throw;
        if (!has_warned_.exchange(true))
            reporter_.warn(fmt::format("going on without writing to the cache: {}", error.what()));
        return false;
    }
}

}  // namespace minictk::cache
