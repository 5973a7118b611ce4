#include <algorithm>

#include "detect/needs.hpp"
#include "detect/probe.hpp"
#include "resolve/select.hpp"
#include "spec/advice.hpp"
#include "spec/releases.hpp"
#include "toolkit/api.hpp"

// Fitting a request to a machine, a Python environment or a program.
namespace minictk {
namespace {

Machine machine_of(const Settings& settings, const std::string& platform) {
    const auto named =
        choose::machine_named(settings.gpus, settings.driver, choose::platform_or_own(platform));
    return named.is_known() ? named : probe::find_machine(settings.variables);
}

/// The releases that fit the machine, newest first. Throws if none does. `why_not_newer` gets the reason why
/// the next newer release does not fit.
std::vector<Version> fitting(const std::vector<Version>& releases, const Machine& machine,
                             std::string& why_not_newer) {
    if (!machine.is_known()) {
        throw bad_usage(
            "the version 'auto' follows this machine's NVIDIA driver, but " +
                (machine.failure.empty() ? "none was found" : "that does not work: " + machine.failure),
            hint::because("building needs no driver",
                          "name a version, such as 12.8 or latest" |
                              hint::set("describe the machine that will run the code with {}", "--driver")));
    }
    std::vector<Version> fit;
    std::vector<std::string> reasons;  // one for each run of releases with the same misfit
    std::string last;
    for (const auto& release : releases) {
        const auto misfit = choose::misfit(release, machine);
        if (misfit.empty()) {
            fit.insert(fit.begin(), release);
            reasons.clear();
        } else if (misfit != last) {
            reasons.push_back(fmt::format("from {} on, CUDA {}", release.first(2).label(), misfit));
        }
        last = misfit;
    }
    if (!reasons.empty()) why_not_newer = reasons.front();
    if (!fit.empty()) return fit;
    throw bad_usage("no pinned release of CUDA fits the machine: " + join(reasons, "; "),
                    "upgrade the driver, or name a version");
}

std::string best_release(Session& session, const Machine& machine, const std::vector<std::uint64_t>& majors) {
    auto releases = choose::pinned_versions(cuda_product, session.all_pins());
    std::erase_if(releases, [&](const Version& release) {
        return !majors.empty() && std::ranges::count(majors, release.number(0)) == 0;
    });
    std::string why_not_newer;
    const auto fit = fitting(releases, machine, why_not_newer);
    auto chosen = fit.front();
    if (!session.fetcher().sources().are_nvidias_server())
        chosen = resolver::Candidates(session, fit).next().value().release().version;
    std::vector<std::string> absent;
    for (auto at = fit.begin(); *at != chosen; ++at) absent.push_back(at->label());
    if (!absent.empty())
        why_not_newer +=
            (why_not_newer.empty() ? "" : ", and ") + ("the source does not have " + join_some(absent));
    session.reporter().note(fmt::format("using CUDA {}, the newest pinned release that fits the machine{}",
                                        chosen.label(), why_not_newer.empty() ? "" : ": " + why_not_newer));
    return chosen.label();
}

void add_needed_components(const probe::Needs& needs, bool borrows, Session& session, Request& request) {
    if (borrows && !needs.is_python && request.components.empty() && request.files.empty())
        request.files = "runtime";
    for (const auto& component : needs.components) {
        if (!borrows || !needs.lent.contains(component)) request.components.push_back(component);
    }
    const auto named = choose::products_named(request.with, session.all_pins());
    for (const auto& [product, version] : needs.with) {
        if (named.contains(product)) continue;
        if (version == "VERSION") {
            throw bad_usage(fmt::format("{} needs {}, and no built-in pin is of a release with its library",
                                        needs.who, product),
                            hint::set("name one with {}", "--with", product + "=VERSION"));
        }
        request.with.push_back(product + '=' + version);
    }
    if (needs.is_python ||
        choose::fits({"linux", needs.processor}, choose::platform_or_own(request.host_platform)))
        return;
    if (!request.host_platform.empty()) {
        throw bad_usage(
            fmt::format("{} is for {} Linux, not {}", needs.who, needs.processor, request.host_platform),
            hint::change("leave out {}", "--host-platform"));
    }
    request.host_platform = choose::platform_named(needs.processor, "linux-64").name;
}

/// The version for a request that names none.
std::string version_for(const probe::Needs& needs, Session& session) {
    const auto pinned = choose::pinned_versions(cuda_product, session.all_pins());
    const bool is_exact = std::ranges::binary_search(pinned, needs.cuda);
    auto version = is_exact                          ? needs.cuda.label()
                   : needs.cuda.numbers().size() > 1 ? needs.cuda.first(2).label()
                                                     : needs.cuda.label() + ".x";
    session.reporter().note(
        needs.majors.size() > 1
            ? fmt::format("{} does not tell its CUDA: taking {}; name a version for another", needs.who,
                          version)
            : fmt::format("{} is built for CUDA {}", needs.who, needs.cuda.label()));
    return version;
}

}  // namespace

std::vector<ReleaseFit> fit_releases(const Settings& settings) {
    return in_session(settings, {}, [&](Session& session) {
        std::vector<ReleaseFit> fits;
        const auto machine = machine_of(settings, "");
        for (const auto& release : choose::pinned_versions(cuda_product, session.all_pins())) {
            if (machine.is_known()) fits.push_back({release.label(), choose::misfit(release, machine)});
        }
        return fits;
    });
}

std::string release_for_driver(const Variables& variables, const Settings& settings) {
    auto here = settings;
    here.variables = variables;
    return in_session(here, {}, [&](Session& session) {
        std::string why_not_newer;
        return fitting(choose::pinned_versions(cuda_product, session.all_pins()), machine_of(here, ""),
                       why_not_newer)
            .front()
            .label();
    });
}

void api::fit_request(Session& session, Request& request, bool borrows) {
    const auto& settings = session.settings();
    // A mistake in the description of the GPUs or the driver is refused before any work.
    choose::machine_named(settings.gpus, settings.driver, {});
    const bool is_auto = lowercase(trim(request.version)) == "auto";
    if (request.for_path.empty()) {
        if (is_auto) request.version = best_release(session, machine_of(settings, request.host_platform), {});
        return;
    }
    const auto needs = probe::needs_of(std::exchange(request.for_path, {}), settings.variables);
    add_needed_components(needs, borrows, session, request);
    const bool is_open = request.version.empty() && needs.majors.size() > 1;
    const auto machine = is_auto || is_open ? machine_of(settings, request.host_platform) : Machine();
    if (is_auto || machine.is_known()) request.version = best_release(session, machine, needs.majors);
    if (request.version.empty()) request.version = version_for(needs, session);

    const auto release = choose::release_version(cuda_product, request.version, session.all_pins());
    if (const auto misfit = needs.misfit(release); !misfit.empty())
        throw bad_usage(misfit, "leave the version out, and the right one is taken");
    if (const auto warning = needs.other_minor(release); !warning.empty()) session.reporter().warn(warning);
}

void api::warn_of_misfits(Session& session, const LockFile& lock_file) {
    const auto& settings = session.settings();
    const auto platform =
        lock_file.artifacts.empty() ? Platform() : Platform::named(lock_file.artifacts.begin()->first);
    const auto machine = choose::machine_named(settings.gpus, settings.driver, platform);
    for (const auto& [product, version, digest] : lock_file.releases) {
        const auto misfit = !machine.is_known()       ? ""
                            : product == cuda_product ? choose::misfit(version, machine)
                            : product == "cudnn"      ? choose::cudnn_misfit(version, machine)
                                                      : "";
        if (!misfit.empty()) session.reporter().warn(release_title(product, version) + ' ' + misfit);
    }
}

}  // namespace minictk
