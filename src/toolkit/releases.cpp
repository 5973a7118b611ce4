#include <algorithm>
#include <map>

#include "base/workers.hpp"
#include "fetch/acquire/manifests.hpp"
#include "install/prefix/workspace.hpp"
#include "resolve/components.hpp"
#include "resolve/select.hpp"
#include "spec/names.hpp"
#include "toolkit/api.hpp"

namespace minictk {
namespace {

ManifestPin describe_pin(const formats::Pin& pin) {
    const auto& [product, version, digest] = pin.release;
    return {.product = product, .version = version.label(), .sha256 = digest.hex(), .evidence = pin.evidence};
}

/// The pinned hashes of each release, by product and version.
using Hashes = std::map<std::pair<std::string, Version>, std::vector<std::string>>;

Hashes hashes_to_check(const formats::Pins& pins, const std::string& product,
                       const std::vector<std::string>& versions) {
    const bool is_any_product = product.empty() && versions.empty();
    const auto name = product.empty() ? std::string(cuda_product) : choose::product_name(product);
    Hashes all;
    for (const auto& [release, evidence] : pins) {
        if (is_any_product || release.product == name)
            all[{release.product, release.version}].push_back(release.manifest.hex());
    }
    Hashes named;
    for (const auto& text : versions) {
        const auto version = choose::release_version(name, text, pins);
        const auto found = all.find({name, version});
        if (found == all.end())
            throw bad_usage(fmt::format("{} {} is not pinned", name, text),
                            hint::run("{} pins it", "pins add " + version.label() + " --product " + name));
        named.insert(*found);
    }
    return versions.empty() ? all : named;
}

/// The hash of the manifest that the sources serve; empty if they have none.
std::string served_hash(Session& session, const choose::ReleaseName& release) {
    const auto fetched = acquire::fetch_manifest(session.fetcher(), release, nullptr);
    const auto* failure = std::get_if<Error>(&fetched);
    if (failure == nullptr) return hash::sha256(std::get<acquire::RawManifest>(fetched).bytes).hex();
    if (failure->cause() == ErrorCause::forbidden) {
        session.reporter().warn(
            "taking HTTP 403 to mean that the source lacks a release, as it does on S3; if it needs "
            "credentials, put them in the URL or use --netrc");
    } else if (failure->cause() != ErrorCause::not_at_source) {
        throw Error(*failure);
    }
    return {};
}

}  // namespace

Listing list_release(const std::string& product, const std::string& version, const std::string& host_platform,
                     const Settings& settings, const Observer& observer) {
    return in_session(settings, observer, [&](Session& session) {
        Selection all{.platform = choose::platform_or_own(host_platform)};
        const auto name = choose::product_name(product);
        Request request{.version = version, .host_platform = host_platform};
        if (name == cuda_product) api::fit_request(session, request);
        resolver::Candidates candidates(session, name, request.version, session.own_pins());
        const auto manifest = candidates.next().value();
        candidates.report();
        all.releases = {manifest.release()};
        for (const auto& key : manifest.components()) {
            for (auto& build : manifest.builds(key, all.platform)) all.artifacts.push_back(std::move(build));
        }
        if (all.artifacts.empty()) throw choose::NoBuild(manifest, all.platform);
        return api::describe(all);
    });
}

std::vector<ManifestPin> list_pins(const std::string& product, const Settings& settings) {
    const auto name = choose::product_name(product);
    auto pins = Session(settings, {}).all_pins();
    std::ranges::stable_sort(
        pins, [](const auto& a, const auto& b) { return a.release.version < b.release.version; });
    std::vector<ManifestPin> result;
    for (const auto& pin : pins) {
        if (pin.release.product == name) result.push_back(describe_pin(pin));
    }
    return result;
}

std::vector<PinCheck> check_pins(const std::string& product, const std::vector<std::string>& versions,
                                 const Settings& settings, const Observer& observer) {
    return in_session(settings, observer, [&](Session& session) {
        const auto& pins = session.own_pins().empty() ? formats::builtin_pins() : session.own_pins();
        std::vector<choose::ReleaseName> releases;
        std::vector<PinCheck> checks;
        for (const auto& [key, hashes] : hashes_to_check(pins, product, versions)) {
            releases.push_back({.product = key.first, .version = key.second});
            checks.push_back({.product = key.first, .version = key.second.label(), .expected = hashes});
        }
        const auto fetch = [&](std::size_t i) { checks[i].actual = served_hash(session, releases[i]); };
        run_numbered(checks.size(), 4, fetch, [&] { session.reporter().abort(); });
        return checks;
    });
}

AddedPin add_pin(const std::string& product, const std::string& version, const std::filesystem::path& file,
                 const Settings& settings, const Observer& observer) {
    return in_session(settings, observer, [&](Session& session) -> AddedPin {
        const auto name = choose::product_name(product);
        const choose::ReleaseName release{
            .product = name, .version = choose::release_version(name, version, session.all_pins())};
        const auto fetched = acquire::fetch_manifest(session.fetcher(), release, nullptr);
        if (const auto* failure = std::get_if<Error>(&fetched)) throw Error(*failure);
        const auto& [bytes, origin] = std::get<acquire::RawManifest>(fetched);
        const formats::Manifest manifest(
            {.product = release.product, .version = release.version, .manifest = hash::sha256(bytes)}, bytes,
            origin);
        const formats::Pin pin{
            .release = manifest.release(),
            .evidence = session.fetcher().sources().are_nvidias_server() ? "fetched" : "mirror"};

        const prefix::OutputFile output(file, session.reporter());
        const auto table = output.read();
        const auto known = formats::read_pins(table, sys::text(file));
        if (std::ranges::any_of(known, [&](const auto& other) { return other.release == pin.release; }))
            return {.pin = describe_pin(pin)};
        const acquire::Trust trust(release, known, {}, true);
        if (const auto objection = trust.judge(pin.release.manifest); objection && !trust.pins().empty())
            session.reporter().warn(fmt::format("pinning {} although {}", origin, objection->problem));
        output.write(formats::append_pin(table, sys::text(file), pin));
        return {.pin = describe_pin(pin), .is_new = true};
    });
}

std::string describe_source(const Settings& settings) {
    return acquire::Sources(settings).folders(cuda_product).front().display();
}

}  // namespace minictk
