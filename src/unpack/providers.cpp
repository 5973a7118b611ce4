#include "unpack/providers.hpp"

#include <algorithm>

#include "acquire/download.hpp"
#include "archive/pack_reader.hpp"
#include "hash/contents.hpp"
#include "model/errors.hpp"
#include "text/text.hpp"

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

/// An entry that agrees with itself but not with the lock file. Only the archive can tell which of the two is
/// wrong, so this is not taken for damage.
Error disagreement(const std::string& what) {
    return {ErrorKind::check, what,
            "the lock file or the cache is wrong; run without --offline to find out which"};
}

bool has_contents(const Artifact& artifact, const FileIndex& files) {
    return !artifact.contents || hash::contents(files) == *artifact.contents;
}

std::string other_contents(const Artifact& artifact) {
    return "its files do not match the recorded content hash " + artifact.contents.value().hex();
}

Provider packed_entry(cache::Cache& cache, std::string_view bucket, const Reporter& reporter) {
    const auto find = [&cache, bucket, &reporter](const Artifact& artifact, const EntryFilter& filter,
                                                  CacheFiller& filler) -> Provider::Found {
        const auto folder = cache.use(bucket, artifact.sha256);
        if (!folder) return {};
        auto [index, checksum] = archive::read_index(*folder, artifact.sha256);
        if (!has_contents(artifact, index.files)) {
            filler.allow_replacing_pack();
            throw disagreement(other_contents(artifact));
        }
        // A content hash vouches for the files' hashes, but only the lock file's own hash of the index
        // vouches for the chunks' hashes too.
        const bool hashes_files = artifact.contents && (artifact.pack != checksum || !index.has_hashes());
        auto pack = std::make_unique<archive::Pack>(std::move(index), filter, hashes_files,
                                                    archive::chunks_in(*folder, reporter));
        const auto chunks = pack->needed_chunks();
        const auto is_lacking = [&](const auto& chunk) {
            return chunk.has_checksum() && !sys::status(*folder / chunk.name).exists();
        };
        if (pack->lists_all_picked() && std::none_of(chunks.begin(), chunks.end(), is_lacking)) return pack;
        filler.allow_replacing_pack();
        return {};
    };
    return in_cache(cache, bucket, false, find);
}

Provider original_entry(cache::Cache& cache, bool fills_cache) {
    return in_cache(cache, cache::bucket::original, fills_cache,
                    [&cache](const Artifact& artifact, const EntryFilter&, CacheFiller&) -> Provider::Found {
                        auto archive = cache.original(artifact.sha256);
                        if (!archive) return {};
                        if (archive->file().size() == artifact.size) return std::move(*archive);
                        throw disagreement(fmt::format("it has {} bytes, not the recorded {}",
                                                       archive->file().size(), artifact.size));
                    });
}

/// The index is checked against the lock file before it is decompressed, and each chunk against the index.
Provider::Found fetch_pack(acquire::Fetcher& fetcher, bool in_parallel, const Artifact& artifact,
                           const EntryFilter& filter, CacheFiller& filler) {
    const auto progress = std::make_shared<Event>(acquire::archive_of(artifact).progress);
    const auto fetch = [&, in_parallel, progress](std::string_view name, const Checksum& checksum) {
        auto file = filler.download_pack_file(name, checksum.sha256, [&](const sys::Path& path) {
            return acquire::download(fetcher,
                                     {.product = artifact.release.product,
                                      .path = acquire::pack_folder(artifact) / name,
                                      .checksum = checksum,
                                      .what = "the pack of " + artifact.name,
                                      .progress = *progress},
                                     path, in_parallel);
        });
        progress->done += checksum.size;
        return file;
    };
    auto index =
        archive::read_index(fetch(formats::pack_index_name, artifact.pack.value()), artifact.sha256).index;
    if (!has_contents(artifact, index.files)) throw bad_content(other_contents(artifact));
    if (!index.has_hashes()) throw bad_content("its index lists no hashes of chunks");
    auto pack = std::make_unique<archive::Pack>(
        std::move(index), filter, false, [fetch](const formats::PackChunk& chunk) {
            return fetch(chunk.name, {.sha256 = chunk.sha256.value(), .size = chunk.size});
        });
    if (!pack->lists_all_picked()) throw bad_content("it lacks some of the archive's files");
    progress->total = progress->done;
    for (const auto size : pack->chunks()) progress->total += size;
    return pack;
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
            .find = [&fetcher, budget, may_have](const Artifact& artifact, const EntryFilter& filter,
                                                 CacheFiller& filler) -> Provider::Found {
                if (!may_have(artifact)) return {};
                if (budget.window_log < archive::long_window_log)
                    throw Error(ErrorKind::failure, "a pack needs 256 MiB of memory for each job");
                return fetch_pack(fetcher, budget.jobs > 1, artifact, filter, filler);
            },
            .on_failure =
                [&fetcher](const Artifact& artifact, const Error& error) {
                    fetcher.reporter().warn(fmt::format("taking the archive of {} in place of its pack: {}",
                                                        artifact.name, error.what()));
                }};
}

Provider sources(acquire::Fetcher& fetcher, bool in_parallel) {
    return {.status = Component::Status::downloaded,
            .fills_cache = true,
            .may_have =
                [&fetcher](const Artifact& artifact) { return fetcher.can_fetch(artifact.release.product); },
            .find = [&fetcher, in_parallel](const Artifact& artifact, const EntryFilter&,
                                            CacheFiller& filler) -> Provider::Found {
                return filler.download([&](const sys::Path& path) {
                    return acquire::download(fetcher, acquire::archive_of(artifact), path, in_parallel);
                });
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
    if (uses_packs) result.push_back(mirrors_pack(session));
    result.push_back(sources(session.fetcher(), session.budget().jobs > 1));
    return result;
}

}  // namespace minictk::unpack
