#include "resolve/select.hpp"

#include <algorithm>

#include "model/catalog/compatibility.hpp"
#include "resolve/components.hpp"
#include "spec/names.hpp"
#include "spec/releases.hpp"

namespace minictk::resolve {
namespace {

/// Returns the candidates for CUDA, and then for each other product in name order.
std::vector<Candidates> candidates_for(Session& session, const spec::Spec& spec) {
    if (spec.cuda.text.empty()) {
        throw bad_usage("no CUDA version was given",
                        "name a version, such as 13.0.2" | hint::set("name a lock file with {}", "--lock") |
                            hint::run("record a version in minictk.toml with {}", "init VERSION"));
    }
    std::vector all{Candidates(session, std::string(cuda_product), spec.cuda.text, session.own_pins())};
    for (const auto& [product, version] : spec.products)
        all.emplace_back(session, product, version.text, session.own_pins());
    return all;
}

/// Returns the manifest of each product's first candidate. Offline, the error names every missing manifest.
std::vector<formats::Manifest> first_manifests(std::vector<Candidates>& all, const Options& options) {
    std::vector<formats::Manifest> manifests;
    std::vector<std::string> missing;
    for (auto& candidates : all) {
        if (!manifests.empty() && missing.empty()) {
            const auto& cuda = manifests.front().release().version;
            const auto& toolkit = options.onto != nullptr ? options.onto->cuda : cuda;
            candidates.keep_for({cuda.number(0), toolkit.number(0)});
            if (options.machine && candidates.is_open() &&
                compatibility().product_limits.contains(candidates.product())) {
                candidates.keep_fitting([&, machine = options.machine()](const Version& version) {
                    return product_misfit({candidates.product(), version, {}}, toolkit,
                                          options.platforms.front(), machine);
                });
            }
        }
        try {
            manifests.push_back(candidates.next().value());
        } catch (const Error& error) {
            if (error.cause() != ErrorCause::offline) throw;
            missing.emplace_back(error.what());
        }
    }
    if (!missing.empty()) throw not_cached(join(missing, "; "));
    return manifests;
}

/// Throws `NoBuild` if the source has a different build than the selected one. NCCL's builds for two major
/// versions of CUDA share a path, so a source can hold only one of them.
void require_builds_at_source(Session& session, const Selection& selection,
                              const std::vector<formats::Manifest>& manifests, std::vector<Candidates>& all) {
    for (std::size_t i = 1; i < manifests.size(); ++i) {
        const auto& release = manifests[i].release();
        for (const auto& artifact : selection.artifacts) {
            if (artifact.release != release || !cuda_named_in(release.version.label())) continue;
            const auto held = build_at_source(session, artifact);
            if (held.empty()) continue;
            const auto why =
                fmt::format("is not at the source, where {} holds {}", artifact.path.name(), held);
            all[i].pass_over(why);
            throw NoBuild(manifests[i], release_title(release.product, release.version) + ' ' + why,
                          hint::because("its builds for two major versions of CUDA have the same file name",
                                        hint::run("choose another of the releases that {} lists",
                                                  "versions --product " + release.product)));
        }
    }
}

}  // namespace

Resolved from_manifests(Session& session, const spec::Spec& spec, const Options& options) {
    const auto& hosts = options.platforms;
    Query query{
        .components = spec.components, .no_deps = spec.no_deps, .file_set = spec.file_set, .hosts = hosts};
    if (options.onto != nullptr) {
        query.toolkit = options.onto->cuda;
        query.installed = artifacts_of(options.onto->components);
    }
    std::vector<std::vector<Platform>> targets;
    for (const auto host : hosts) targets.push_back(targets_of(host, hosts, spec.targets));

    auto all = candidates_for(session, spec);
    for (auto& candidates : all) {
        for (const auto& release : options.preferred) candidates.prefer(release);
    }
    if (all.front().is_open()) all.front().keep_fitting(lacking_names(spec));
    Resolved resolved{.manifests = first_manifests(all, options)};
    std::vector<Choice> choices;
    std::map<std::string, NoBuild> first_failures;
    while (choices.size() < hosts.size()) {
        try {
            query.platform = hosts[choices.size()];
            query.targets = targets[choices.size()];
            choices.push_back(components(query, resolved.manifests));
            require_builds_at_source(session, choices.back().selection, resolved.manifests, all);
        } catch (const NoBuild& failure) {
            // Try the product's next older release, and start again with the first platform.
            const auto& first = first_failures.try_emplace(failure.product, failure).first->second;
            std::size_t which = 0;
            while (all[which].product() != failure.product) ++which;
            auto older = all[which].next();
            if (!older)
                throw(which == 0 ? spec.cuda : spec.products.at(failure.product)).origin.locate(first);
            resolved.manifests[which] = std::move(*older);
            choices.clear();
        }
    }
    for (const auto& candidates : all) candidates.report();
    // A wheel's version has a fourth number, which only the component's own version shows.
    for (const auto& [product, named] : spec.products) {
        const auto& text = named.text;
        const auto asked = Version::parse(text).value_or(Version());
        for (const auto& artifact : choices.front().selection.artifacts) {
            if (artifact.release.product != product || asked.numbers().size() < 4 ||
                artifact.release.version == asked || artifact.version == text)
                continue;
            throw named.origin.locate(bad_usage(
                fmt::format("{} has {} {}, not '{}'", release_title(product, artifact.release.version),
                            artifact.name, artifact.version, text),
                hint::set("use {}", "--with", product + '=' + artifact.release.version.label())));
        }
    }
    auto& lock_file = resolved.lock_file;
    Selection together;
    for (auto& [selection, notes] : choices) {
        for (auto& note : notes) session.reporter().note(std::move(note));
        std::ranges::copy(selection.targets, std::back_inserter(together.targets));
        std::ranges::copy(selection.artifacts, std::back_inserter(together.artifacts));
        lock_file.releases = selection.releases;
        lock_file.artifacts[selection.platform.name] = std::move(selection.artifacts);
    }
    lock_file.idle_targets = idle_targets(together.targets, together.artifacts);
    return resolved;
}

std::vector<formats::Manifest> manifests_of(Session& session, const std::vector<Release>& releases) {
    std::vector<Candidates> all;
    for (const auto& release : releases)
        all.emplace_back(session, release.product, release.version.label(),
                         formats::Pins{{.release = release}});
    return first_manifests(all, {});
}

}  // namespace minictk::resolve
