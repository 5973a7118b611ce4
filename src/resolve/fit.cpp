#include "resolve/fit.hpp"

#include <algorithm>

#include "resolve/select.hpp"
#include "spec/releases.hpp"

namespace minictk::resolve {
namespace {

/// Returns the releases that fit the machine, newest first. Throws if no release fits. Sets `why_not_newer`
/// to the reason why the next newer release does not fit.
std::vector<Version> fitting(const std::vector<Version>& releases, const Machine& machine, Platform host,
                             const Objection& lacks, std::string& why_not_newer) {
    if (!machine.is_known()) {
        throw bad_usage(
            "the version 'auto' follows this machine's NVIDIA driver, but " +
                (machine.failure.empty() ? "none was found" : "the driver does not work: " + machine.failure),
            hint::because("building needs no driver",
                          "name a version, such as 12.8 or latest" |
                              hint::set("describe the machine that will run the code with {}", "--driver")));
    }
    std::vector<Version> fit;
    struct Run {  // consecutive releases with the same misfit
        Version first;
        Version last;
        std::string misfit;
    };
    std::vector<Run> runs;  // after the newest release that fits
    Hint way_out;
    for (const auto& release : releases) {
        auto misfit = lacks(release);
        if (misfit.empty()) {
            misfit = resolve::misfit(release, machine);
            if (way_out.remedies.empty()) way_out = forward_compatibility(release, host, machine);
        }
        if (misfit.empty()) {
            fit.insert(fit.begin(), release);
            runs.clear();
        } else if (runs.empty() || runs.back().misfit != misfit) {
            runs.push_back({release, release, misfit});
        } else {
            runs.back().last = release;
        }
    }
    std::vector<std::string> reasons;
    for (const auto& [first, last, misfit] : runs) {
        reasons.push_back(last == releases.back() || !fit.empty()
                              ? fmt::format("from {} on, CUDA {}", first.first(2).label(), misfit)
                              : fmt::format("from {} to {}, CUDA {}", first.label(), last.label(), misfit));
    }
    if (!reasons.empty()) why_not_newer = reasons.front();
    if (!fit.empty()) return fit;
    throw bad_usage("no pinned release of CUDA fits the machine: " + join(reasons, "; "),
                    Hint("upgrade the driver") | "name a version" | way_out);
}

std::string best_release(Session& session, const spec::Spec& spec, const Machine& machine, Platform host,
                         const std::vector<std::uint64_t>& majors) {
    auto releases = spec::pinned_versions(cuda_product, session.all_pins());
    std::erase_if(releases, [&](const Version& release) {
        return !majors.empty() && std::ranges::count(majors, release.number(0)) == 0;
    });
    auto lacks = lacking_names(spec);
    // If no single release has all the names, they are ignored here, and cause their own error later.
    if (std::ranges::none_of(releases, &std::string::empty, lacks)) lacks = lacking_names({});
    std::string why_not_newer;
    const auto fit = fitting(releases, machine, host, lacks, why_not_newer);
    auto chosen = fit.front();
    if (!session.fetcher().sources().are_nvidias_server())
        chosen = Candidates(session, fit).next().value().release().version;
    if (machine.gpus.empty())
        session.reporter().note(
            "no GPU is known, so the release is chosen by the driver alone; name a GPU with --gpu");
    std::vector<std::string> absent;
    for (auto at = fit.begin(); *at != chosen; ++at) absent.push_back(at->label());
    if (!absent.empty())
        why_not_newer +=
            (why_not_newer.empty() ? "" : ", and ") + ("the source does not have " + join_some(absent));
    session.reporter().note(fmt::format("using CUDA {}, the newest pinned release that fits the machine{}",
                                        chosen.label(), why_not_newer.empty() ? "" : ": " + why_not_newer));
    return chosen.label();
}

void add_needed_components(const detect::Needs& needs, spec::Spec& spec) {
    for (const auto& component : needs.toolkit.components)
        spec.components.push_back({component, {needs.who}});
    for (const auto& item : products_of(needs.toolkit, needs.who, spec)) {
        const auto sides = split(item, "=");
        spec.products[sides[0]] = {sides[1], {needs.who}};
    }
    const auto host = spec.hosts.empty() ? spec::platform_or_own("") : spec.hosts.back();
    if (needs.python || spec::fits({"linux", needs.processor}, host)) return;
    if (!spec.hosts.empty()) {
        throw bad_usage(fmt::format("{} is for {} Linux, not {}", needs.who, needs.processor, host.name),
                        hint::change("leave out {}", "--host-platform"));
    }
    spec.hosts = {spec::platform_named(needs.processor, "linux-64")};
}

/// Returns the CUDA version to use when the request does not name a version.
std::string version_for(const detect::Needs& needs, Session& session) {
    if (needs.majors.empty()) throw no_cuda_in(needs);
    const auto pinned = spec::pinned_versions(cuda_product, session.all_pins());
    auto version = std::ranges::binary_search(pinned, needs.cuda) ? needs.cuda.label() : needs.pattern();
    session.reporter().note(
        needs.majors.size() > 1
            ? fmt::format("cannot tell which CUDA {} needs, so using {}; name a version to use another",
                          needs.who, version)
            : fmt::format("{} is built for CUDA {}", needs.who, needs.cuda.label()));
    return version;
}

}  // namespace

Error no_cuda_in(const detect::Needs& needs) {
    return bad_usage(needs.who + " has no CUDA: none of its packages is built for CUDA",
                     "install a package that is built for CUDA, such as PyTorch's CUDA build, or name a "
                     "version of CUDA too");
}

std::vector<std::string> products_of(const detect::Supplies& supplies, const std::string& who,
                                     const spec::Spec& named) {
    std::vector<std::string> items;
    for (const auto& [product, version] : supplies.with) {
        if (named.products.contains(product)) continue;
        if (!version) {
            throw bad_usage(
                fmt::format("{} needs {}, but no release with a built-in pin has the required library", who,
                            product),
                hint::set("name a release with {}", "--with", product + "=VERSION"));
        }
        items.push_back(product + '=' + *version);
    }
    return items;
}

spec::Spec fitted(Session& session, spec::Spec spec, detect::Facts& facts) {
    const auto* needs = facts.needs();
    if (needs != nullptr) add_needed_components(*needs, spec);
    const auto host = spec.hosts.empty() ? spec::platform_or_own("") : spec.hosts.back();
    auto& version = spec.cuda.text;
    const bool is_open = needs != nullptr && version.empty() && needs->majors.size() > 1;
    if (version == "auto" || (is_open && facts.machine(host).is_known())) {
        version = best_release(session, spec, facts.machine(host), host,
                               needs != nullptr ? needs->majors : std::vector<std::uint64_t>());
    }
    if (needs == nullptr) return spec;
    if (version.empty()) version = version_for(*needs, session);
    const auto release = spec::release_version(cuda_product, version, session.all_pins());
    if (const auto why = needs->misfit(release); !why.empty())
        throw bad_usage(why, "leave the version out, and minictk picks the matching version");
    if (const auto warning = needs->other_minor(release); !warning.empty()) session.reporter().warn(warning);
    return spec;
}

}  // namespace minictk::resolve
