#include "choose/components.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "choose/compatibility.hpp"
#include "choose/names.hpp"
#include "choose/variant.hpp"
#include "formats/catalog.hpp"
#include "minictk/error.hpp"
#include "text/text.hpp"

namespace minictk::choose {
namespace {

using formats::catalog;
using formats::Manifest;
using Names = std::vector<std::string>;

std::string describe(const Manifest& manifest) {
    return release_title(manifest.release().product, manifest.release().version);
}

class Chooser {
public:
    Chooser(const Query& query, const std::vector<Manifest>& manifests)
        : query_(query), manifests_(manifests) {
        for (const auto& artifact : query.installed) {
            if (!artifact.target) installed_.insert(catalog().identity(artifact.name));
        }
        for (const auto& manifest : manifests) {
            for (const auto& key : manifest.components()) {
                keys_.push_back(key);
                if (!manifest.has(key, query.platform)) continue;
                // If a manifest lists a renamed component under both names, the older name is used.
                const auto identity = catalog().identity(key);
                if (!offers_.contains(identity) || offers_[identity].key != identity)
                    offers_[identity] = {.manifest = &manifest, .key = key};
            }
        }
    }

    Choice run() {
        const auto& cuda = manifests_.front();
        auto wanted = expand(query_.components.empty() ? Names{"mini"} : split_lists(query_.components));
        for (auto product = manifests_.begin() + 1; product != manifests_.end(); ++product)
            add_defaults(*product, wanted);

        Names skipped;
        for (const auto& identity : wanted) {
            if (offers_.contains(identity)) {
                add(identity);
            } else {
                skipped.push_back(identity);
            }
        }
        if (chosen_.empty()) refuse_nothing(skipped);

        Choice choice{.selection = {.platform = query_.platform}};
        if (!skipped.empty()) {
            choice.notes.push_back(fmt::format("skipping {}: not in {} for {}", join(skipped, ", "),
                                               describe(cuda), query_.platform.name));
        }
        auto& selection = choice.selection;
        for (const auto& manifest : manifests_) selection.releases.push_back(manifest.release());
        // Another product's build must suit the toolkit as it will be, so CUDA's own components come first.
        const auto& version = cuda.release().version;
        pick_builds(true, version, selection.artifacts);
        const auto toolkit = toolkit_version(after_adding(query_.installed, selection.artifacts),
                                             query_.toolkit.value_or(version));
        pick_builds(false, toolkit, selection.artifacts);
        std::sort(selection.artifacts.begin(), selection.artifacts.end(), std::mem_fn(&Artifact::precedes));
        return choice;
    }

private:
    struct Offer {
        const Manifest* manifest = nullptr;
        std::string key;
    };

    [[nodiscard]] std::set<std::string> expand(const Names& names) const {
        std::set<std::string> identities;
        for (const auto& name : names) {
            if (const auto group = catalog().groups.find(lowercase(name)); group != catalog().groups.end()) {
                identities.insert(group->second.begin(), group->second.end());
            } else if (lowercase(name) == "all") {
                for (const auto& [identity, offer] : offers_) {
                    const bool is_driver = is_among(identity, catalog().driver);
                    if (offer.manifest == manifests_.data() && !is_driver) identities.insert(identity);
                }
            } else {
                identities.insert(component_identity(name, keys_));
            }
        }
        return identities;
    }

    void add_defaults(const Manifest& product, std::set<std::string>& wanted) const {
        auto defaults = catalog().products.at(product.release().product).defaults;
        std::erase_if(defaults, [&](const std::string& name) { return !product.has(name, query_.platform); });
        if (defaults.empty()) throw no_build_for(product, query_.platform);
        wanted.insert(defaults.begin(), defaults.end());
    }

    /// What a component needs, without those that this release lacks, such as `cuda_crt` before 13.
    [[nodiscard]] Names needs_of(const std::string& identity, const Manifest& manifest) const {
        Names needs;
        if (manifest.release().product != cuda_product) {
            needs = catalog().products.at(manifest.release().product).needs;
        } else if (catalog().needs.contains(identity)) {
            needs = catalog().needs.at(identity);
        }
        std::erase_if(needs, [&](const std::string& need) { return !offers_.contains(need); });
        return needs;
    }

    void add(const std::string& identity) {
        if (!chosen_.insert(identity).second || query_.no_deps) return;
        for (const auto& need : needs_of(identity, *offers_.at(identity).manifest)) {
            if (!installed_.contains(need)) add(need);
        }
    }

    void pick_builds(bool of_cuda, const Version& toolkit, std::vector<Artifact>& artifacts) const {
        for (const auto& identity : chosen_) {
            const auto& [manifest, key] = offers_.at(identity);
            if ((manifest == manifests_.data()) != of_cuda) continue;
            artifacts.push_back(pick_build(*manifest, key, query_.platform, toolkit));
            artifacts.back().needs = needs_of(identity, *manifest);
        }
    }

    [[noreturn]] void refuse_nothing(const Names& skipped) const {
        const auto& cuda = manifests_.front();
        const auto platforms = cuda.platforms();
        if (!is_among(query_.platform.name, platforms)) {
            throw no_build_for(cuda, query_.platform);
        }
        throw Error(ErrorKind::usage,
                    skipped.empty() ? "nothing to install: the list of components is empty"
                                    : fmt::format("nothing to install: {} has no {} for {}", describe(cuda),
                                                  join(skipped, " or "), query_.platform.name),
                    fmt::format("`minictk components {}` lists what it has", cuda.release().version.label()));
    }

    const Query& query_;
    const std::vector<Manifest>& manifests_;
    Names keys_;                           ///< of every manifest, for any platform
    std::map<std::string, Offer> offers_;  ///< by identity: what this platform can have
    std::set<std::string> installed_;
    std::set<std::string> chosen_;
};

}  // namespace

Error no_build_for(const formats::Manifest& manifest, Platform platform) {
    return {ErrorKind::usage, fmt::format("{} has no build for {}", describe(manifest), platform.name),
            fmt::format("it is built for {}; choose another release or --host-platform",
                        join(manifest.platforms(), ", "))};
}

Choice components(const Query& query, const std::vector<formats::Manifest>& manifests) {
    return Chooser(query, manifests).run();
}

}  // namespace minictk::choose
