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

/// Returns a hint that names the newest release with the version that `name` asks for.
Hint release_for(const Name& name, const std::string& component) {
    if (!name.product.empty()) return hint_at_product(name);
    const auto pinned = pinned_versions(cuda_product, formats::builtin_pins());
    const auto versions = known_versions(component);
    std::optional<Version> best;
    std::set<std::string> known;
    for (const auto& [version, releases] : versions) {
        known.insert(releases.begin(), releases.end());
        for (const auto& label : releases) {
            const auto release = Version::parse(label);
            if (all_admit(name.own, version) && all_admit(name.cuda, *release))
                best = std::max(best, release);
        }
    }
    std::vector<std::string> unknown;
    for (const auto& release : pinned) {
        if (!all_admit(name.cuda, release) || known.contains(release.label())) continue;
        // A group has the version of its release.
        if (name.own.empty() || (component.empty() && all_admit(name.own, release)))
            best = std::max(best, std::optional(release));
        if (!versions.empty() && release > Version::parse(versions.front().releases.front()))
            unknown.push_back(release.label());
    }
    if (best && best->numbers().size() == 2)
        return fmt::format("it comes with a release of CUDA {}, but minictk does not know which release",
                           best->label());
    if (best) return fmt::format("it comes with CUDA {}: ask for that release", best->label());
    const auto& asked = (name.own.empty() ? name.cuda : name.own).front().version;
    if (asked < (name.own.empty() || versions.empty() ? pinned.front() : versions.front().version))
        return "that version is older than any release that can be installed";
    return hint::because(
        "no release is known to have that version",
        unknown.empty() ? Hint()
                        : hint::run("check the releases whose component versions minictk does not know (" +
                                        join_some(unknown, 12) + ") with {}",
                                    "components VERSION"));
}

}  // namespace

bool Bound::admits(const Version& other) const {
    auto order = std::strong_ordering::equal;
    const bool is_by_start = comparison == "=" || comparison == "!=" || comparison == ":";
    for (std::size_t i = 0; i < (is_by_start ? version.numbers().size() : 5) && std::is_eq(order); ++i)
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
        // A product's release label is the first three numbers of its component's version.
        const auto may_fit = [&](const Bound& bound) {
            return bound.admits(label) || (bound.comparison == "=" && bound.version.starts_with(label));
        };
        if (!std::ranges::all_of(name.own, may_fit)) continue;
        // A pattern such as 9.x lets the resolver fall back to an older release that has a build for the
        // toolkit.
        const bool is_by_major = name.own.size() == 1 && name.own[0].comparison == "=" &&
                                 name.own[0].version.numbers().size() == 1;
        best = name.own.empty() ? "latest" : is_by_major ? name.own[0].version.label() + ".x" : label.label();
    }
    return best;
}

std::vector<std::string> products_for(const std::vector<std::string>& names, std::vector<std::string> named) {
    std::vector<std::string> items;
    for (const auto& text : names) {
        const auto name = try_name(text);
        if (!name || name->product.empty() || is_among(name->product, named)) continue;
        if (const auto version = product_version_for(*name)) items.push_back(name->product + '=' + *version);
        named.push_back(name->product);
    }
    return items;
}

Hint hint_at_product(const Name& name) {
    if (const auto version = product_version_for(name))
        return hint::set("use {}", "--with", name.product + '=' + *version);
    const auto pinned = pinned_versions(name.product, formats::builtin_pins());
    const auto label = [](const Version& version) { return version.first(version.numbers().size()).label(); };
    return hint::because(fmt::format("that version is not among the pins of {}, which go from {} to {}",
                                     name.product, label(pinned.front()), label(pinned.back())),
                         hint::set("leave the version out of the name, and use {}", "--with",
                                   fmt::format("{}={}.x", name.product, pinned.back().number(0))));
}

void check_versions(const Name& name, const Version& release, const std::string& component,
                    const std::optional<Version>& version) {
    const auto title = release_title(std::string(cuda_product), release);
    const bool hint_says_so = !name.product.empty() && !product_version_for(name);
    const auto leave_out =
        name.file.empty() && !hint_says_so ? Hint("leave the version out of the name") : Hint();
    // Another product's build works with every release of one major version of CUDA.
    const auto is_for_it = [&](const Bound& bound) {
        return name.product.empty() ? bound.admits(release) : bound.version.number(0) == release.number(0);
    };
    if (!std::ranges::all_of(name.cuda, is_for_it)) {
        throw bad_usage(
            fmt::format("'{}' is for CUDA {}, but the request is for {}", name.text, shown(name.cuda), title),
            (name.product.empty() ? release_for({.cuda = name.cuda, .own = name.own}, component)
                                  : "ask for that version of CUDA") |
                leave_out);
    }
    const auto actual = component.empty() ? release : version;
    // After `=`, conda and NVIDIA's metapackages often give the CUDA release's version instead of the
    // component's.
    const auto holds = [&](const Bound& bound) {
        return bound.admits(*actual) ||
               (name.file.empty() && name.product.empty() && name.text.find('=') != std::string::npos &&
                bound.comparison == "=" && bound.admits(release));
    };
    if (!actual || std::ranges::all_of(name.own, holds)) return;
    throw bad_usage(fmt::format("'{}' asks for {} {}, but {} has {}", name.text,
                                component.empty() ? "version" : component, shown(name.own),
                                name.product.empty() ? title : "the requested release", actual->label()),
                    release_for(name, component) | leave_out);
}

}  // namespace minictk::spec
