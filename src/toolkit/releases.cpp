#include "toolkit/releases.hpp"

#include <algorithm>
#include <map>

#include "base/workers.hpp"
#include "fetch/acquire/manifests.hpp"
#include "resolve/components.hpp"
#include "resolve/fit.hpp"
#include "resolve/select.hpp"

namespace minictk::toolkit {
namespace {

/// The pinned hashes of each release, by product and version.
using Hashes = std::map<std::pair<std::string, Version>, std::vector<std::string>>;

Hashes hashes_to_check(const formats::Pins& pins, const std::string& product,
                       const std::vector<std::string>& versions) {
    const bool is_any_product = product.empty() && versions.empty();
    const auto name = product.empty() ? std::string(cuda_product) : spec::product_name(product);
    Hashes all;
    for (const auto& [release, evidence] : pins) {
        if (is_any_product || release.product == name)
            all[{release.product, release.version}].push_back(release.manifest.hex());
    }
    Hashes named;
    for (const auto& text : versions) {
        const auto version = spec::release_version(name, text, pins);
        const auto found = all.find({name, version});
        if (found == all.end())
            throw bad_usage(fmt::format("{} {} is not pinned", name, text),
                            hint::run("{} pins it", "pins add " + version.label() + " --product " + name));
        named.insert(*found);
    }
    return versions.empty() ? all : named;
}

/// Returns the hash of the manifest that the sources serve, or an empty string if they lack the release.
std::string served_hash(Session& session, const spec::ReleaseName& release) {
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

Selection list_release(Job& job, const std::string& product) {
    Selection all{.platform = spec::platform_or_own(job.request.host_platform)};
    const auto name = spec::product_name(product);
    resolve::Candidates candidates(job.session(), name,
                                   name == cuda_product ? job.spec().cuda.text : job.request.version,
                                   job.session().own_pins());
    const auto manifest = candidates.next().value();
    candidates.report();
    all.releases = {manifest.release()};
    for (const auto& key : manifest.components()) {
        for (auto& build : manifest.builds(key, all.platform)) all.artifacts.push_back(std::move(build));
    }
    if (all.artifacts.empty()) throw resolve::NoBuild(manifest, all.platform);
    return all;
}

std::vector<ReleaseFit> fit_releases(Job& job) {
    std::vector<ReleaseFit> fits;
    const auto machine = job.facts.machine(job.platform());
    for (const auto& release : spec::pinned_versions(cuda_product, job.session().all_pins())) {
        if (machine.is_known()) fits.push_back({release.label(), resolve::misfit(release, machine)});
    }
    return fits;
}

std::vector<PinCheck> check_pins(Session& session, const std::string& product,
                                 const std::vector<std::string>& versions) {
    const auto& pins = session.own_pins().empty() ? formats::builtin_pins() : session.own_pins();
    std::vector<PinCheck> checks;
    for (const auto& [key, hashes] : hashes_to_check(pins, product, versions))
        checks.push_back({.release = {key.first, key.second}, .expected = hashes});
    const auto fetch = [&](std::size_t i) { checks[i].actual = served_hash(session, checks[i].release); };
    run_numbered(checks.size(), 4, fetch, [&] { session.reporter().abort(); });
    return checks;
}

std::pair<Release, bool> add_pin(Session& session, const std::string& product, const std::string& version,
                                 const sys::Path& file) {
    const auto name = spec::product_name(product);
    const spec::ReleaseName release{.product = name,
                                    .version = spec::release_version(name, version, session.all_pins())};
    const auto fetched = acquire::fetch_manifest(session.fetcher(), release, nullptr);
    if (const auto* failure = std::get_if<Error>(&fetched)) throw Error(*failure);
    const auto& [bytes, origin] = std::get<acquire::RawManifest>(fetched);
    const formats::Manifest manifest(
        {.product = name, .version = release.version, .manifest = hash::sha256(bytes)}, bytes, origin);
    const formats::Pin pin{
        .release = manifest.release(),
        .evidence = session.fetcher().sources().are_nvidias_server() ? "fetched" : "mirror"};

    const prefix::OutputFile output(file, session.reporter());
    const auto table = output.read();
    const auto known = formats::read_pins(table, sys::text(file));
    if (std::ranges::count(known, pin.release, &formats::Pin::release) > 0) return {pin.release, false};
    const acquire::Trust trust(release, known, {}, true);
    if (const auto objection = trust.judge(pin.release.manifest); objection && !trust.pins().empty())
        session.reporter().warn(fmt::format("pinning {} although {}", origin, objection->problem));
    output.write(formats::append_pin(table, sys::text(file), pin));
    return {pin.release, true};
}

}  // namespace minictk::toolkit
