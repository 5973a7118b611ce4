#include <algorithm>

#include "base/text/text.hpp"
#include "model/catalog/catalog.hpp"
#include "spec/names.hpp"
#include "spec/releases.hpp"

// Checking the versions in a name against what will be installed.
namespace minictk::spec {
namespace {

std::string shown(const std::vector<Bound>& bounds) {
    std::vector<std::string> texts;
    for (const auto& [comparison, version] : bounds) {
        const auto words = comparison == "=" ? "" : comparison == ":" ? "up to " : comparison;
        texts.push_back(words + version.label());
    }
    return join(texts, " and ");
}

/// Names the newest release that has what the name asks for.
Hint release_for(const Name& name, const std::string& component) {
    if (!name.product.empty()) {
        const auto version = product_version_for(name);
        return version ? hint::set("use {}", "--with", name.product + '=' + *version)
                       : hint::run("{} lists its releases", "versions --product " + name.product);
    }
    const auto pinned = pinned_versions(cuda_product, formats::builtin_pins());
    std::optional<Version> best;
    const auto versions = known_versions(component);
    for (const auto& [version, releases] : versions) {
        for (const auto& label : releases) {
            const auto release = Version::parse(label);
            if (all_admit(name.own, version) && all_admit(name.cuda, *release))
                best = std::max(best, release);
        }
    }
    // Not every release's versions are known, and most components are numbered as their release is.
    const bool follows_release = versions.empty() || versions.back().releases.back().starts_with(
                                                         versions.back().version.label().substr(0, 4));
    for (auto release = pinned.rbegin(); !best && release != pinned.rend(); ++release) {
        const auto may_fit = [&](const Bound& bound) {
            return follows_release &&
                   (bound.admits(*release) ||
                    (bound.comparison == "=" && bound.version.number(0) == release->number(0) &&
                     bound.version.number(1) == release->number(1)));
        };
        if (all_admit(name.cuda, *release) && std::ranges::all_of(name.own, may_fit)) best = *release;
    }
    if (best) return fmt::format("it comes with CUDA {}: ask for that release", best->label());
    const auto& asked = (name.own.empty() ? name.cuda : name.own).front().version;
    return asked < (name.own.empty() || versions.empty() ? pinned.front() : versions.front().version)
               ? "that is older than any release that can be installed"
               : "no release is known to have that";
}

}  // namespace

bool Bound::admits(const Version& other) const {
    auto order = std::strong_ordering::equal;
    const bool is_by_start = comparison == "=" || comparison == "!=" || comparison == ":";
    for (std::size_t i = 0; i < (is_by_start ? version.numbers().size() : 4) && std::is_eq(order); ++i)
        order = other.number(i) <=> version.number(i);
    if (comparison == "!=") return std::is_neq(order);
    return std::is_eq(order)   ? comparison != "<" && comparison != ">"
           : std::is_lt(order) ? comparison[0] == '<' || comparison == ":"
                               : comparison[0] == '>';
}

bool all_admit(const std::vector<Bound>& bounds, const Version& version) {
    return std::ranges::all_of(bounds, [&](const Bound& bound) { return bound.admits(version); });
}

std::optional<std::string> product_version_for(const Name& name) {
    std::optional<std::string> best;
    for (const auto& label : pinned_versions(name.product, formats::builtin_pins())) {
        // A product's label has the first three numbers of its component's version.
        const auto may_fit = [&](const Bound& bound) {
            return bound.admits(label) || (bound.comparison == "=" && bound.version.starts_with(label));
        };
        if (!std::ranges::all_of(name.own, may_fit)) continue;
        // A pattern leaves room to step back to a release that has a build for the toolkit.
        const bool is_by_major = name.own.size() == 1 && name.own[0].comparison == "=" &&
                                 name.own[0].version.numbers().size() == 1;
        best = name.own.empty() ? "latest" : is_by_major ? name.own[0].version.label() + ".x" : label.label();
    }
    return best;
}

void check_versions(const Name& name, const Version& release, const std::string& component,
                    const std::optional<Version>& version) {
    const auto title = release_title(std::string(cuda_product), release);
    const auto leave_out = name.file.empty() ? Hint("leave the version out of the name") : Hint();
    // Another product's build serves a whole major.
    const auto is_for_it = [&](const Bound& bound) {
        return name.product.empty() ? bound.admits(release) : bound.version.number(0) == release.number(0);
    };
    if (!std::ranges::all_of(name.cuda, is_for_it)) {
        throw bad_usage(
            fmt::format("'{}' is for CUDA {}, but the request is for {}", name.text, shown(name.cuda), title),
            release_for({.cuda = name.cuda, .own = name.product.empty() ? name.own : std::vector<Bound>()},
                        component) |
                leave_out);
    }
    const auto actual = component.empty() ? release : version;
    // After `=`, conda and NVIDIA's metapackages often have the start of the release's version.
    const auto holds = [&](const Bound& bound) {
        return bound.admits(*actual) ||
               (name.file.empty() && name.product.empty() && name.text.find('=') != std::string::npos &&
                bound.comparison == "=" && bound.admits(release));
    };
    if (!actual || std::ranges::all_of(name.own, holds)) return;
    throw bad_usage(fmt::format("'{}' asks for {} {}, but {} has {}", name.text,
                                component.empty() ? "version" : component, shown(name.own),
                                name.product.empty() ? title : "the release that is named", actual->label()),
                    release_for(name, component) | leave_out);
}

}  // namespace minictk::spec
