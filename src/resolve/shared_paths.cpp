#include <algorithm>

#include "resolve/components.hpp"
#include "resolve/select.hpp"
#include "spec/releases.hpp"

namespace minictk::resolve {
namespace {

using Result = net::Reply::Result;

/// Requests the archive's first byte from each source, since the reply shows the file's size. Returns
/// `wrong_size` only if some source has a file of another size and no source has the right size.
Result probe(Session& session, const Artifact& artifact) {
    auto result = Result::not_found;
    for (const auto& folder : session.fetcher().sources().folders(artifact.release.product)) {
        if (session.settings().offline && !folder.is_local()) continue;
        const auto reply = session.fetcher().client().get({.url = folder / artifact.path,
                                                           .size = artifact.size,
                                                           .is_exact = true,
                                                           .range = net::Range{.begin = 0, .end = 1},
                                                           .take = [](std::string_view) {}});
        if (reply.result == Result::complete || reply.result == Result::range_refused)
            return Result::complete;
        if (reply.result == Result::wrong_size) result = reply.result;
    }
    return result;
}

/// A release's builds for two majors of CUDA can share one path. If the sources hold the other build at the
/// artifact's path, returns the CUDA version of that build.
std::optional<Version> other_build(Session& session, const Artifact& artifact) {
    const auto& [product, version, digest] = artifact.release;
    for (const auto& other : spec::pinned_versions(product, session.all_pins())) {
        if (other.numbers() != version.numbers() || other == version) continue;
        try {
            const auto manifest =
                Candidates(session, product, other.label(), session.own_pins()).next().value();
            for (const auto platform : Platform::all()) {
                if (!manifest.has(artifact.name, platform)) continue;
                for (const auto& build : manifest.builds(artifact.name, platform)) {
                    if (build.path == artifact.path && probe(session, build) == Result::complete)
                        return cuda_named_in(other.label());
                }
            }
        } catch (const Error& error) {
            if (error.cause() == ErrorCause::cancelled) throw;
        }
    }
    return std::nullopt;
}

}  // namespace

std::string build_at_source(Session& session, const Artifact& artifact) {
    auto* cache = session.cache();
    const auto is_cached = [&](std::string_view bucket) {
        return cache->use(bucket, artifact.sha256).has_value();
    };
    if (cache != nullptr &&
        std::ranges::any_of(std::array{cache::bucket::packed, cache::bucket::original, cache::bucket::store},
                            is_cached))
        return {};
    // The cache remembers the answer, so that an offline run makes the same choice.
    const auto fact =
        fmt::format("{} is not at {}", artifact.sha256.hex(),
                    session.fetcher().sources().folders(artifact.release.product).front().identity());
    const auto result = probe(session, artifact);
    if (result == Result::complete ||
        (result == Result::not_found && (cache == nullptr || !cache->recall(fact))))
        return {};
    if (cache != nullptr && !session.is_dry_run) cache->remember(fact);
    const auto cuda = other_build(session, artifact);
    return cuda ? "the build for CUDA " + cuda->label()
                : "a file of another size, such as its build for another CUDA";
}

}  // namespace minictk::resolve
