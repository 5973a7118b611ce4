#include "ops/providers.hpp"

#include "acquire/download.hpp"
#include "hash/contents.hpp"
#include "text/text.hpp"

namespace minictk::ops {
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

Provider packed_entry(cache::Cache& cache) {
    return in_cache(cache, cache::bucket::packed, false,
                    [&cache](const Artifact& artifact, CacheFiller& filler) -> Provider::Found {
                        auto pack = cache.packed(artifact.sha256);
                        if (!pack) return {};
                        if (!artifact.contents || hash::contents(pack->index()) == *artifact.contents)
                            return pack;
                        filler.doubt_existing_pack();
                        throw disagreement("its files do not match the recorded content hash " +
                                           artifact.contents->hex());
                    });
}

Provider original_entry(cache::Cache& cache, bool fills_cache) {
    return in_cache(cache, cache::bucket::original, fills_cache,
                    [&cache](const Artifact& artifact, CacheFiller&) -> Provider::Found {
                        auto archive = cache.original(artifact.sha256);
                        if (!archive) return {};
                        if (archive->file().size() == artifact.size) return std::move(*archive);
                        throw disagreement(fmt::format("it has {} bytes, not the recorded {}",
                                                       archive->file().size(), artifact.size));
                    });
}

Provider sources(acquire::Fetcher& fetcher, bool in_parallel) {
    return {
        .status = Component::Status::downloaded,
        .fills_cache = true,
        .may_have =
            [&fetcher](const Artifact& artifact) { return fetcher.can_fetch(artifact.release.product); },
        .find = [&fetcher, in_parallel](const Artifact& artifact, CacheFiller& filler) -> Provider::Found {
            return filler.download([&](const sys::Path& path) {
                return acquire::download(fetcher, artifact, path, in_parallel);
            });
        }};
}

}  // namespace

std::vector<Provider> providers(Session& session, bool may_use_packs) {
    std::vector<Provider> result;
    if (auto* cache = session.cache()) {
        const bool keeps_packs = session.settings().cache_form == CacheForm::packed;
        if (keeps_packs && may_use_packs) result.push_back(packed_entry(*cache));
        result.push_back(original_entry(*cache, keeps_packs));
    }
    result.push_back(sources(session.fetcher(), session.budget().jobs > 1));
    return result;
}

}  // namespace minictk::ops
