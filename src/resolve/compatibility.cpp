#include "resolve/compatibility.hpp"

#include <algorithm>
#include <map>

#include "base/text/text.hpp"

namespace minictk::resolve {

bool serves(const Artifact& installed, FileSet purpose) {
    return installed.file_set != FileSet::runtime || purpose == FileSet::runtime;
}

std::vector<Artifact> additions_to(const std::vector<Artifact>& installed, std::vector<Artifact> added) {
    for (const auto& had : installed) {
        for (auto& artifact : added) {
            if (component_id(artifact) != component_id(had) || artifact.sha256 != had.sha256) continue;
            for (const auto files : {&Artifact::named_files, &Artifact::extra_files}) {
                std::set<std::string> both((had.*files).begin(), (had.*files).end());
                both.insert((artifact.*files).begin(), (artifact.*files).end());
                (artifact.*files).assign(both.begin(), both.end());
            }
        }
        const auto same = std::ranges::find_if(added, [&](const Artifact& artifact) {
            return (!artifact.parts.empty() || !artifact.optional_for.empty()) &&
                   serves(had, artifact.file_set) && component_id(artifact) == component_id(had);
        });
        if (same == added.end() || (same->parts.empty() && !had.parts.empty())) continue;
        std::set<std::string> parts(had.parts.begin(), had.parts.end());
        parts.insert(same->parts.begin(), same->parts.end());
        if (had.parts.empty() && had.file_set != FileSet::all &&
            (same->named_files != had.named_files || same->extra_files != had.extra_files) &&
            same->sha256 == had.sha256) {
            same->parts.clear();
        } else if (had.parts.empty() || (!same->optional_for.empty() && parts.size() == had.parts.size())) {
            added.erase(same);
        } else {
            same->parts.assign(parts.begin(), parts.end());
        }
    }
    return added;
}

std::set<ComponentId> still_needed(const std::vector<Artifact>& artifacts) {
    std::set<ComponentId> needed;
    for (bool has_grown = true; std::exchange(has_grown, false);) {
        for (const auto& artifact : artifacts) {
            const auto id = component_id(artifact);
            const auto& bringers = artifact.optional_for;
            const auto is_needed = [&](const std::string& bringer) {
                return needed.contains({bringer, id.second});
            };
            if (bringers.empty() || std::ranges::any_of(bringers, is_needed))
                has_grown = needed.insert(id).second || has_grown;
        }
    }
    return needed;
}

std::vector<Artifact> for_running(std::vector<Artifact> artifacts) {
    const auto is_unused = [](const std::string& name) {
        const auto identity = catalog().identity(name);
        return catalog().at_run_time.contains(identity) || is_among(identity, catalog().tools);
    };
    for (auto& artifact : artifacts) {
        if (artifact.file_set == FileSet::runtime) return artifacts;
        // Before CUDA 13, nvcc's archive has NVVM, which programs load.
        std::erase_if(artifact.parts, is_unused);
        std::erase_if(artifact.needs, is_unused);
        artifact.file_set = FileSet::runtime;
        artifact.named_files = artifact.extra_files = {};
    }
    std::erase_if(artifacts, [&](const Artifact& artifact) {
        return artifact.parts.empty() && is_unused(artifact.name);
    });
    return artifacts;
}

std::vector<Artifact> after_adding(const std::vector<Artifact>& installed,
                                   const std::vector<Artifact>& added) {
    std::set<ComponentId> replaced;
    for (const auto& artifact : added) replaced.insert(component_id(artifact));
    auto toolkit = added;
    for (const auto& artifact : installed) {
        // An installed part is replaced when it is added as a component of its own from a later release.
        const auto id = component_id(artifact);
        const auto has_arrived = [&](const std::string& part) {
            return replaced.contains({part, id.second});
        };
        const bool is_outgrown = !artifact.parts.empty() && std::ranges::all_of(artifact.parts, has_arrived);
        if (!replaced.contains(id) && !is_outgrown) toolkit.push_back(artifact);
    }
    return toolkit;
}

Version toolkit_version(const std::vector<Artifact>& toolkit, const Version& otherwise) {
    for (const auto& name : catalog().version_from) {
        for (const auto& artifact : toolkit) {
            if (artifact.label() == name && artifact.parts.empty() &&
                artifact.release.product == cuda_product)
                return artifact.release.version;
        }
    }
    return otherwise;
}

void require_products_fit(const std::vector<Artifact>& artifacts, const Version& cuda) {
    const auto& products = catalog().products;
    for (const auto& artifact : artifacts) {
        const auto product = products.find(artifact.release.product);
        const bool uses_cuda = product == products.end() || !product->second.needs.empty();
        if (!uses_cuda || artifact.cuda_major == 0 || artifact.cuda_major == cuda.number(0)) continue;
        throw bad_usage(fmt::format("{} {} is built for CUDA {}, but the toolkit would be CUDA {}",
                                    artifact.name, artifact.version, artifact.cuda_major, cuda.label()),
                        hint::set("add its build for that CUDA too, with {}", "--with",
                                  artifact.release.product + "=VERSION") |
                            hint::set("install everything again with {}", "--mode", "replace"));
    }
}

bool must_match_major(const Artifact& artifact) {
    return artifact.release.product == cuda_product && !is_among(artifact.name, catalog().tools) &&
           !is_among(artifact.name, catalog().driver);
}

std::optional<std::string> mixed_majors(const std::vector<Artifact>& toolkit) {
    std::map<std::uint64_t, std::set<std::string>> names;
    for (const auto& artifact : toolkit) {
        if (must_match_major(artifact)) names[artifact.release.version.number(0)].insert(artifact.name);
    }
    if (names.size() < 2) return std::nullopt;
    std::vector<std::string> majors;
    for (const auto& [major, own] : names)
        majors.push_back(fmt::format("CUDA {} ({})", major, join_some({own.begin(), own.end()})));
    return fmt::format("the toolkit mixes {}; programs may fail to build or to start", join(majors, " and "));
}

}  // namespace minictk::resolve
