#include "fetch/acquire/manifests.hpp"

#include "base/errors.hpp"
#include "base/sys/folder.hpp"
#include "base/text/text.hpp"

namespace minictk::acquire {
namespace {

using formats::Manifest;
using Result = net::Reply::Result;

std::string title(const spec::ReleaseName& release) {
    return "the manifest of " + release_title(release.product, release.version);
}

/// The key under which the cache remembers a manifest. It includes the sources, since two servers can have
/// different releases of one version.
std::string seen_key(const Sources& sources, const spec::ReleaseName& release) {
    std::string key;
    for (const auto& folder : sources.folders(release.product)) {
        key +=
            (folder.is_local() ? sys::text(sys::real_path(folder.local_path())) : folder.identity()) + '\n';
    }
    return key + release.version.label();
}

/// Looks the manifest up by its pins. If no pin identifies it and `is_cut_off` is set, uses the manifest
/// last seen under `key`. `is_cut_off` means that no source may be asked, so that only the cache can
/// give the manifest.
std::optional<RawManifest> from_cache(const cache::Cache& cache, const Trust& trust, const std::string& key,
                                      bool is_cut_off) {
    std::optional<std::string> bytes;
    try {
        if (trust.is_known_by_pin()) {
            for (const auto& pin : trust.pins()) bytes = bytes ? bytes : cache.manifest(pin);
        } else if (is_cut_off) {
            bytes = cache.last_seen_manifest(key);
        }
    } catch (const Error& error) {
        if (is_cut_off || !is_about_a_file(error)) throw;
    }
    return bytes ? std::optional(RawManifest{.bytes = std::move(*bytes), .origin = "in the cache"})
                 : std::nullopt;
}

}  // namespace

std::variant<RawManifest, Error> fetch_manifest(Fetcher& fetcher, const spec::ReleaseName& release,
                                                const Trust* trust) {
    RawManifest raw;
    const auto attempt = [&](const net::Url& url) {
        raw = {.origin = url.display()};
        auto reply = fetcher.client().get({.url = url,
                                           .size = limits::manifest_bytes,
                                           .is_exact = false,
                                           .take = [&](std::string_view bytes) { raw.bytes += bytes; }});
        if (reply.result != Result::complete) return Attempt{.reply = reply};
        const bool is_html = looks_like_html(raw.bytes);
        if (const auto objection = trust != nullptr ? trust->judge(hash::sha256(raw.bytes)) : std::nullopt;
            objection && objection->is_fatal) {
            reply = {.result = Result::wrong_hash,
                     .problem = objection->problem,
                     .hint = objection->hint,
                     .final_url = reply.final_url};
        } else if (is_html) {
            reply.result = Result::refused;
        }
        if (is_html) {
            reply.problem = "it is an HTML page, not a JSON manifest" +
                            (reply.problem.empty() ? "" : ", and " + reply.problem);
            reply.hint =
                "a proxy or a login page may be in the way; check that the URL names the redist folder";
        }
        return Attempt{.reply = reply};
    };
    if (auto failure =
            fetcher.fetch(release.product, Manifest::file_name(release.version), title(release), attempt))
        return *failure;
    return raw;
}

std::variant<Manifest, Error> obtain_manifest(Fetcher& fetcher, const spec::ReleaseName& release,
                                              const Trust& trust, cache::Cache* cache, bool may_store) {
    const auto key = seen_key(fetcher.sources(), release);
    auto raw =
        cache != nullptr ? from_cache(*cache, trust, key, !fetcher.can_fetch(release.product)) : std::nullopt;
    if (!raw) {
        auto fetched = fetch_manifest(fetcher, release, &trust);
        if (const auto* failure = std::get_if<Error>(&fetched)) return *failure;
        raw = std::get<RawManifest>(std::move(fetched));
    }

    const auto digest = hash::sha256(raw->bytes);
    if (const auto objection = trust.judge(digest)) {
        const auto text = fmt::format("{} ({}): {}", title(release), raw->origin, objection->problem);
        if (objection->is_fatal) throw Error(ErrorKind::check, "refusing " + text, objection->hint);
        fetcher.reporter().warn("using " + text);
    }
    Manifest manifest({.product = release.product, .version = release.version, .manifest = digest},
                      std::move(raw->bytes), raw->origin);
    if (cache != nullptr && may_store) cache->keep_manifest(manifest.bytes(), key);
    return manifest;
}

}  // namespace minictk::acquire
