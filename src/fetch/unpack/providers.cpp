#include "fetch/unpack/providers.hpp"

#include <algorithm>

#include "base/sys/folder.hpp"
#include "fetch/archive/pack_reader.hpp"

namespace minictk::unpack {
namespace {

Provider in_cache(cache::Cache& cache, std::string_view bucket, bool fills_cache,
                  decltype(Provider::find) find) {
    return {.fills_cache = fills_cache,
            .may_have = [&cache, bucket](
                            const Artifact& artifact) { return cache.may_have(bucket, artifact.sha256); },
            .find = std::move(find),
            .on_failure = [&cache, bucket](
                              const Artifact& artifact,
                              const Error& error) { cache.report_unusable(bucket, artifact.sha256, error); }};
}

/// Returns the error for a cache entry that passes its own checks but does not match the lock file. Only the
/// archive can show which of the two is wrong, so the entry is not treated as damaged.
Error disagreement(const std::string& what) {
    return {ErrorKind::check, what,
            hint::because("the lock file or the cache is wrong",
                          hint::change("run without {} to find out which", "--offline"))};
}

Provider packed_entry(cache::Cache& cache, std::string_view bucket, const Reporter& reporter) {
    const auto find = [&cache, bucket, &reporter](const Artifact& artifact,
                                                  const EntryFilter& filter) -> Provider::Found {
        const auto folder = cache.use(bucket, artifact.sha256);
        if (!folder) return {};
        auto [index, checksum] = archive::read_index(*folder, artifact.sha256);
        if (const auto problem = other_contents(artifact, index.files))
            return Provider::Unusable{disagreement(*problem)};
        // A content hash covers the files' hashes, but not the chunks' hashes. So each file must be hashed,
        // unless the lock file has this very index's hash and the index has a hash for every chunk.
        const bool hashes_files = artifact.contents && (artifact.pack != checksum || !index.has_hashes());
        auto pack = std::make_unique<archive::Pack>(std::move(index), filter, hashes_files,
                                                    archive::chunks_in(*folder, reporter));
        const auto chunks = pack->needed_chunks();
        const auto is_lacking = [&](const auto& chunk) {
            return chunk.has_checksum() && !sys::status(*folder / chunk.name).exists();
        };
        if (pack->lists_all_picked() && std::ranges::none_of(chunks, is_lacking)) return pack;
        return Provider::Absent{.is_stale = true};
    };
    return in_cache(cache, bucket, false, find);
}

Provider original_entry(cache::Cache& cache, bool fills_cache) {
    return in_cache(cache, cache::bucket::original, fills_cache,
                    [&cache](const Artifact& artifact, const EntryFilter&) -> Provider::Found {
                        auto archive = cache.original(artifact.sha256);
                        if (!archive) return {};
                        if (archive->file().size() == artifact.size) return std::move(*archive);
                        throw disagreement(fmt::format("it has {} bytes, not the recorded {}",
                                                       archive->file().size(), artifact.size));
                    });
}

Provider mirrors_pack(Session& session) {
    auto& fetcher = session.fetcher();
    const auto budget = session.budget(true);
    const auto may_have = [&fetcher](const Artifact& artifact) {
        return artifact.pack && !fetcher.sources().are_nvidias_server() &&
               fetcher.can_fetch(artifact.release.product);
    };
    return {.status = Component::Status::downloaded,
            .fills_cache = true,
            .may_have = may_have,
            .find = [budget, may_have](const Artifact& artifact, const EntryFilter&) -> Provider::Found {
                if (!may_have(artifact)) return {};
                if (budget.window_log < archive::long_window_log)
                    throw failed("a pack needs 256 MiB of memory for each job");
                return Provider::Remote::pack;
            },
            .on_failure =
                [&fetcher](const Artifact& artifact, const Error& error) {
                    fetcher.reporter().warn(
                        fmt::format("cannot use the mirror's pack of {}, so fetching its archive: {}",
                                    artifact.name, error.what()));
                }};
}

/// Fetches a small archive in preference to its pack. A pack takes about four requests, one after another,
/// which take longer than decoding a small xz archive.
Provider small_archive(acquire::Fetcher& fetcher, const Provider& pack) {
    const auto may_have = [&fetcher, has_pack = pack.may_have](const Artifact& artifact) {
        return artifact.size < 2 * limits::mib && has_pack(artifact) &&
               !fetcher.is_local(artifact.release.product);
    };
    return {.status = Component::Status::downloaded,
            .fills_cache = true,
            .may_have = may_have,
            .find = [may_have](const Artifact& artifact, const EntryFilter&) -> Provider::Found {
                if (!may_have(artifact)) return {};
                return Provider::Remote::archive;
            },
            .on_failure =
                [&fetcher](const Artifact& artifact, const Error& error) {
                    fetcher.reporter().warn(
                        fmt::format("cannot use the archive of {}, so fetching the mirror's pack: {}",
                                    artifact.name, error.what()));
                }};
}

Provider sources(acquire::Fetcher& fetcher) {
    return {.status = Component::Status::downloaded,
            .fills_cache = true,
            .may_have =
                [&fetcher](const Artifact& artifact) { return fetcher.can_fetch(artifact.release.product); },
            .find = [](const Artifact&, const EntryFilter&) -> Provider::Found {
                return Provider::Remote::archive;
            }};
}

}  // namespace

std::vector<Provider> providers(Session& session, bool may_use_packs) {
    std::vector<Provider> result;
    const bool keeps_packs = session.settings().cache_form != CacheForm::original;
    const bool uses_packs = keeps_packs && may_use_packs;
    if (auto* cache = session.cache()) {
        for (const auto bucket : {cache::bucket::packed, cache::bucket::old_packed}) {
            if (uses_packs) result.push_back(packed_entry(*cache, bucket, session.reporter()));
        }
        result.push_back(original_entry(*cache, keeps_packs));
    }
    if (const auto pack = mirrors_pack(session); uses_packs)
        result.insert(result.end(), {small_archive(session.fetcher(), pack), pack});
    result.push_back(sources(session.fetcher()));
    return result;
}

std::optional<std::string> other_contents(const Artifact& artifact, const FileIndex& files) {
    if (!artifact.contents || content_hash(files) == *artifact.contents) return std::nullopt;
    return "its files do not match the recorded content hash " + artifact.contents->hex();
}

}  // namespace minictk::unpack
