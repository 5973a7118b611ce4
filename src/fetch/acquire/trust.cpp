#include "fetch/acquire/manifests.hpp"

#include <algorithm>

#include "base/text/text.hpp"

namespace minictk::acquire {
namespace {

std::vector<Digest> pins_of(const spec::ReleaseName& release, const formats::Pins& pins) {
    std::vector<Digest> digests;
    for (const auto& pin : pins) {
        // Versions are compared by their numbers, because a spreadsheet turns 25.03.0 into 25.3.0, and such a
        // pin must still apply.
        const auto& [product, version, digest] = pin.release;
        const bool is_plain = version.label().find_first_of("-+") == std::string::npos;
        const bool is_same =
            is_plain ? version.numbers() == release.version.numbers() : version == release.version;
        if (product == release.product && is_same) digests.push_back(digest);
    }
    return digests;
}

}  // namespace

Trust::Trust(const spec::ReleaseName& release, const formats::Pins& own, const Settings& settings,
             bool is_nvidias_release)
    : is_cuda_(release.product == cuda_product),
      pins_(pins_of(release, own)),
      require_pin_(settings.require_pin) {
    if (is_cuda_ && !settings.manifest_sha256.empty()) {
        const auto digest = Digest::parse(trim(settings.manifest_sha256));
        if (!digest)
            throw bad_usage("the manifest's hash must be 64 hex digits",
                            hint::change("give {} the SHA-256 of the manifest's bytes", "--manifest-sha256"));
        pins_ = {*digest};
    }
    are_own_ = !pins_.empty();
    if (!are_own_) pins_ = pins_of(release, formats::builtin_pins());
    is_known_by_pin_ = are_own_ || (is_nvidias_release && !pins_.empty());
    mismatch_is_fatal_ = is_known_by_pin_ || require_pin_;
    no_pin_is_fatal_ = require_pin_ || (is_nvidias_release && !settings.allow_unpinned);
}

std::optional<Trust::Objection> Trust::judge(const Digest& actual) const {
    if (std::ranges::count(pins_, actual) != 0) return std::nullopt;
    const auto pin_it = (is_cuda_ ? hint::set("pin it with {}", "--manifest-sha256", actual.hex()) : Hint()) |
                        hint::set("name a pins file from `minictk pins add` with {}", "--pins");
    if (pins_.empty()) {
        const auto allow = require_pin_ ? Hint() : hint::set("accept it with {}", "--allow-unpinned");
        return Objection{.is_fatal = no_pin_is_fatal_,
                         .problem = fmt::format("it is not pinned; its SHA-256 is {}", actual.hex()),
                         .hint = hint::because("decide whether you trust it", pin_it | allow)};
    }
    std::vector<std::string> expected;
    for (const auto& pin : pins_) expected.push_back(pin.hex());
    return Objection{
        .is_fatal = mismatch_is_fatal_,
        .problem = fmt::format("it does not match {} pin: expected SHA-256 {}, got {}",
                               are_own_ ? "your" : "the built-in", join(expected, " or "), actual.hex()),
        .hint = hint::because("the manifest has been altered or republished, so decide whether you trust it",
                              pin_it)};
}

}  // namespace minictk::acquire
