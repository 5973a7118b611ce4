#include "resolve/select.hpp"

#include <algorithm>

#include "fetch/acquire/manifests.hpp"
#include "resolve/components.hpp"

namespace minictk::resolve {

Candidates::Candidates(Session& session, std::string product, std::string text, formats::Pins pins)
    : session_(session), product_(std::move(product)), text_(std::move(text)), pins_(std::move(pins)) {
    auto known = pins_;
    known.insert(known.end(), formats::builtin_pins().begin(), formats::builtin_pins().end());
    const auto matches = spec::matching_releases(product_, text_, known);
    untried_.assign(matches.begin(), matches.end());
}

void Candidates::prefer(const Release& release) {
    if (release.product != product_) return;
    auto known = session_.all_pins();
    known.push_back({.release = release});
    const auto allowed = spec::matching_releases(product_, text_, known);
    if (std::ranges::count(allowed, release.version) == 0) return;
    const auto is_its_pin = [&](const formats::Pin& pin) {
        return pin.release.product == product_ && pin.release.version == release.version;
    };
    if (std::ranges::none_of(pins_, is_its_pin)) pins_.push_back({.release = release});
    std::erase(untried_, release.version);
    untried_.push_front(preferred_.emplace(release.version));
}

void Candidates::keep_for(const std::vector<std::uint64_t>& cuda_majors) {
    const auto is_for_another = [&](const Version& version) {
        const auto cuda = cuda_named_in(version.label());
        return cuda && std::ranges::count(cuda_majors, cuda->number(0)) == 0;
    };
    if (!std::ranges::all_of(untried_, is_for_another)) std::erase_if(untried_, is_for_another);
}

void Candidates::keep_fitting(const Objection& objection) {
    for (const auto& version : untried_) {
        if (auto why = objection(version); !why.empty()) objections_[version] = std::move(why);
    }
    if (objections_.size() < untried_.size()) {
        std::erase_if(untried_, [&](const Version& version) { return objections_.contains(version); });
        return;
    }
    // For CUDA itself there is no warning here, since a release that does not fit causes an error later.
    if (product_ != cuda_product)
        session_.reporter().warn(
            fmt::format("no release of {} that matches '{}' fits: {}", product_, text_, why_not_newer({})));
    objections_.clear();
}

std::string Candidates::why_not_newer(const Version& version) const {
    const auto next = objections_.upper_bound(version);
    return next == objections_.end() ? "" : release_title(product_, next->first) + ' ' + next->second;
}

std::optional<formats::Manifest> Candidates::next() {
    auto& fetcher = session_.fetcher();
    std::optional<Error> first_failure;
    while (!untried_.empty()) {
        const spec::ReleaseName release{.product = product_, .version = untried_.front()};
        untried_.pop_front();
        const acquire::Trust trust(release, pins_, session_.settings(),
                                   fetcher.sources().serve_nvidias_releases());
        auto result =
            acquire::obtain_manifest(fetcher, release, trust, session_.cache(), !session_.is_dry_run);
        const auto* failure = std::get_if<Error>(&result);
        if (failure == nullptr) {
            found_.push_back(release.version);
            return std::get<formats::Manifest>(std::move(result));
        }
        if (failure->cause() != ErrorCause::not_at_source) throw Error(*failure);
        if (!first_failure) {
            const auto why = why_not_newer(release.version);
            first_failure.emplace(
                ErrorKind::fetch, failure->what(),
                !why.empty() ? "the source has no release that fits: " + why +
                                   "; add a release that fits to the source, or name a version"
                             : "the source has no such release; " +
                                   spec::nearby_releases(product_, release.version, session_.all_pins()),
                failure->cause());
        }
        // Everyone shares the lock file, so it must not move to another release just because one mirror lacks
        // the locked release.
        if (release.version == preferred_)
            throw Error(ErrorKind::fetch, failure->what(),
                        failure->remedies() | hint::run("move to another release with {}", "lock --update"),
                        failure->cause());
        if (fetcher.sources().are_nvidias_server()) throw Error(*first_failure);
        absent_.push_back(release.version.label());
    }
    if (found_.empty()) throw Error(first_failure.value());
    return std::nullopt;
}

void Candidates::report() const {
    const auto title = release_title(product_, found_.back());
    const auto why = why_not_newer(found_.back());
    if (!absent_.empty()) {
        session_.reporter().warn(fmt::format("using {} for '{}': {}the source does not have {}", title, text_,
                                             why.empty() ? "" : why + ", and ", join_some(absent_)));
    } else if (found_.back() != preferred_ && !spec::is_spelt_out(text_, found_.back())) {
        session_.reporter().note(fmt::format("using {}, the newest pinned match for '{}'{}", title, text_,
                                             !why.empty()        ? " that fits: " + why
                                             : found_.size() > 1 ? " that has a build for this toolkit"
                                                                 : ""));
    }
}

}  // namespace minictk::resolve
