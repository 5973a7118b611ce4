#include "ops/pins.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "acquire/manifests.hpp"
#include "prefix/output_file.hpp"
#include "work/workers.hpp"

namespace minictk::ops {

std::vector<PinCheck> check_pins(Session& session, const formats::Pins& pins) {
    std::map<std::pair<std::string, Version>, std::vector<Digest>> releases;
    for (const auto& pin : pins)
        releases[{pin.release.product, pin.release.version}].push_back(pin.release.manifest);
    std::vector<PinCheck> checks;
    checks.reserve(releases.size());
    for (const auto& [key, digests] : releases)
        checks.push_back({{key.first, key.second}, PinCheck::Verdict::absent, digests});

    const auto compare = [&](std::size_t i) {
        auto& check = checks[i];
        const auto fetched = acquire::fetch_manifest(session.fetcher(), check.release, nullptr);
        if (const auto* failure = std::get_if<Error>(&fetched)) {
            if (failure->cause() == ErrorCause::forbidden) {
                session.reporter().warn(
                    "taking HTTP 403 to mean that the source lacks a release, as it does on S3; if it needs "
                    "credentials, put them in the URL or use --netrc");
            } else if (failure->cause() != ErrorCause::not_at_source) {
                throw Error(*failure);
            }
            return;
        }
        const auto actual = hash::sha256(std::get<acquire::RawManifest>(fetched).bytes);
        check.actual = actual;
        const bool matches = std::count(check.expected.begin(), check.expected.end(), actual) != 0;
        check.verdict = matches ? PinCheck::Verdict::matches : PinCheck::Verdict::differs;
    };
    run_numbered(checks.size(), 4, compare, [&] { session.reporter().abort(); });
    return checks;
}

std::pair<formats::Pin, bool> add_pin(Session& session, const choose::WantedRelease& release,
                                      const sys::Path& file) {
    const auto fetched = acquire::fetch_manifest(session.fetcher(), release, nullptr);
    if (const auto* failure = std::get_if<Error>(&fetched)) throw Error(*failure);
    const auto& raw = std::get<acquire::RawManifest>(fetched);
    const formats::Manifest manifest({release.product, release.version, hash::sha256(raw.bytes)}, raw.bytes,
                                     raw.origin);
    const formats::Pin pin{manifest.release(),
                           session.fetcher().sources().are_nvidias_server() ? "fetched" : "mirror"};
    const prefix::OutputFile output(file, session.reporter());
    const auto origin = sys::text(file);
    const auto table = output.read();
    const auto known = formats::read_pins(table, origin);
    if (std::any_of(known.begin(), known.end(),
                    [&](const auto& other) { return other.release == pin.release; }))
        return {pin, false};

    const acquire::Trust trust(release, known, {}, true);
    if (const auto objection = trust.judge(pin.release.manifest); objection && !trust.pins().empty()) {
        session.reporter().warn(fmt::format("pinning {} although {}", raw.origin, objection->problem));
    }
    output.write(formats::append_pin(table, origin, pin));
    return {pin, true};
}

}  // namespace minictk::ops
