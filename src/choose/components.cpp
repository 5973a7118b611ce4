#include "choose/components.hpp"

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <set>

#include "choose/compatibility.hpp"
#include "choose/names.hpp"
#include "text/text.hpp"

namespace minictk::choose {
namespace {

using formats::Manifest;
using Names = std::vector<std::string>;

Names listed_for(const std::string& identity, const Catalog::Lists& lists) {
    return lists.contains(identity) ? lists.at(identity) : Names();
}

/// Picks the archives of one platform: the toolkit's own, or a `target`.
class Chooser {
public:
    Chooser(const Query& query, const std::vector<Manifest>& manifests, std::optional<Platform> target)
        : query_(query),
          target_(target),
          platform_(target.value_or(query.platform)),
          manifests_(manifests),
          cuda_(manifests.front()) {
        for (const auto& artifact : query.installed) {
            if (artifact.target != target || !serves(artifact, query.file_set)) continue;
            if (artifact.parts.empty()) installed_.insert(catalog().identity(artifact.name));
            installed_.insert(artifact.parts.begin(), artifact.parts.end());
        }
        for (const auto& manifest : manifests) {
            for (const auto& key : manifest.components()) {
                keys_.push_back(key);
                if (!manifest.has(key, platform_)) continue;
                // If a manifest lists a renamed component under both names, the older name is used.
                const auto identity = catalog().identity(key);
                if (!offers_.contains(identity) || offers_[identity].key != identity)
                    offers_[identity] = {.manifest = &manifest, .key = key};
            }
        }
    }

    /// Adds to `choice`, which for a target already has the toolkit's own archives.
    void run(Choice& choice) {
        auto wanted = expand(query_.components.empty() ? Names{"mini"} : split_lists(query_.components));
        for (auto product = manifests_.begin() + 1; product != manifests_.end(); ++product)
            add_defaults(*product, wanted);

        Names skipped;
        for (const auto& identity : wanted) {
            if (!add(identity, {})) skipped.push_back(identity);
        }
        if ((target_ || chosen_.empty()) && !is_among(platform_.name, cuda_.platforms()))
            throw NoBuild(cuda_, platform_);
        if (chosen_.empty() && !target_) refuse_nothing(skipped);
        // These come last, so that nothing which is required is taken for optional.
        for (; !optional_.empty(); optional_.pop_front())
            add(optional_.front().first, optional_.front().second);

        if (!skipped.empty())
            choice.notes.push_back(
                fmt::format("skipping {}: not in {} for {}", join(skipped, ", "), title(), platform_.name));
        auto& selection = choice.selection;
        // Another product's build must suit the toolkit as it will be, so CUDA's own components come first.
        const auto& version = cuda_.release().version;
        pick_builds(true, version, selection.artifacts);
        const auto toolkit = toolkit_version(after_adding(query_.installed, selection.artifacts),
                                             query_.toolkit.value_or(version));
        pick_builds(false, toolkit, selection.artifacts);
        std::ranges::sort(selection.artifacts, std::mem_fn(&Artifact::precedes));
    }

private:
    struct Offer {
        const Manifest* manifest = nullptr;
        std::string key;
    };
    /// How much of an archive is wanted, and how firmly.
    struct Pick {
        bool is_required = false;
        bool is_whole = false;
        std::set<std::string> parts;
        std::set<std::string> optional_for;
    };

    [[nodiscard]] std::string title() const {
        return release_title(cuda_.release().product, cuda_.release().version);
    }

    [[nodiscard]] std::set<std::string> expand(const Names& names) const {
        std::set<std::string> identities;
        for (const auto& text : names) {
            const auto name = read_name(text, keys_);
            check_versions(text, name);
            if (const auto group = catalog().groups.find(name.meaning); group != catalog().groups.end()) {
                identities.insert(group->second.begin(), group->second.end());
            } else if (name.meaning != "all") {
                identities.insert(name.meaning);
            } else {
                for (const auto& [identity, offer] : offers_) {
                    if (offer.manifest == &cuda_ && !is_among(identity, catalog().driver))
                        identities.insert(identity);
                }
            }
        }
        return identities;
    }

    /// A version after `=` may be the component's or, as conda's often is, the start of the release's.
    void check_versions(const std::string& text, const Name& name) const {
        const auto& release = cuda_.release().version;
        const auto refuse = [&](const std::string& but) {
            return bad_usage(fmt::format("'{}' {}", text, but),
                             "leave the version out of the name, or ask for the release that has it");
        };
        if (name.cuda && !release.starts_with(*name.cuda))
            throw refuse(
                fmt::format("is for CUDA {}, but the request is for {}", name.cuda->label(), title()));
        const auto offer = offers_.find(name.meaning);
        const bool is_group = catalog().groups.contains(name.meaning) || name.meaning == "all";
        if (!name.own || (offer == offers_.end() && !is_group)) return;
        const auto actual =
            is_group ? release.label()
                     : offer->second.manifest->builds(offer->second.key, platform_).front().version;
        const bool may_be_the_releases =
            text.find('=') != std::string::npos && release.starts_with(*name.own);
        if (!may_be_the_releases && !Version::parse(actual).value_or(*name.own).starts_with(*name.own))
            throw refuse(
                fmt::format("asks for version {}, but {} has {}", name.own->label(), title(), actual));
    }

    void add_defaults(const Manifest& product, std::set<std::string>& wanted) const {
        auto defaults = catalog().products.at(product.release().product).defaults;
        std::erase_if(defaults, [&](const std::string& name) { return !product.has(name, platform_); });
        if (defaults.empty()) throw NoBuild(product, platform_);
        wanted.insert(defaults.begin(), defaults.end());
    }

    /// The component whose archive holds this one: before CUDA 13, `cuda_nvcc` for `cuda_crt`.
    [[nodiscard]] std::string holder_of(const std::string& identity) const {
        const auto part = catalog().parts.find(identity);
        return offers_.contains(identity) || part == catalog().parts.end() ? identity : part->second.whole;
    }

    [[nodiscard]] Names needs_of(const std::string& identity) const {
        const auto& product = offers_.at(holder_of(identity)).manifest->release().product;
        return product == cuda_product ? listed_for(identity, catalog().needs)
                                       : catalog().products.at(product).needs;
    }

    /// If the component is of no use here, as a compiler is at run time: those that take its place.
    [[nodiscard]] std::optional<Names> substitutes_for(const std::string& identity) const {
        const bool is_runtime = query_.file_set == FileSet::runtime;
        if (is_runtime && catalog().at_run_time.contains(identity)) return catalog().at_run_time.at(identity);
        if (target_ && catalog().for_a_target.contains(identity)) return catalog().for_a_target.at(identity);
        if ((is_runtime || target_) && is_among(identity, catalog().tools)) return Names();
        return std::nullopt;
    }

    [[nodiscard]] bool is_installed(const std::string& identity) const {
        return installed_.contains(identity) || installed_.contains(holder_of(identity));
    }

    /// `bringer` is empty for a component that is required. Returns false if this release lacks it.
    bool add(const std::string& identity, const std::string& bringer) {
        if (const auto others = substitutes_for(identity)) {
            for (const auto& other : *others) {
                if (!query_.no_deps && !is_installed(other)) add(other, bringer);
            }
            return true;
        }
        const auto holder = holder_of(identity);
        if (!offers_.contains(holder)) return false;
        auto& pick = chosen_[holder];
        if (bringer.empty()) pick.is_required = true;
        if (bringer != holder) pick.optional_for.insert(bringer);
        const bool is_new =
            holder == identity ? !std::exchange(pick.is_whole, true) : pick.parts.insert(identity).second;
        if (!is_new || query_.no_deps) return true;

        const auto bring = [&](const std::string& other, bool is_required) {
            if (is_installed(other)) return;
            if (is_required) {
                add(other, {});
            } else {
                optional_.emplace_back(other, holder);
            }
        };
        for (const auto& need : needs_of(identity))
            bring(need, bringer.empty() && holder == identity && offers_.contains(need));
        if (query_.file_set == FileSet::runtime) return true;
        for (const auto& used : listed_for(identity, catalog().uses)) bring(used, false);
        return true;
    }

    void pick_builds(bool of_cuda, const Version& toolkit, std::vector<Artifact>& artifacts) const {
        for (const auto& [identity, pick] : chosen_) {
            const auto& [manifest, key] = offers_.at(identity);
            if ((manifest == &cuda_) != of_cuda) continue;
            auto& artifact = artifacts.emplace_back(pick_build(*manifest, key, platform_, toolkit));
            artifact.target = target_;
            artifact.file_set = query_.file_set;
            if (pick.is_whole) artifact.needs = needs_of(identity);
            std::erase_if(artifact.needs, [&](const std::string& need) {
                return !offers_.contains(need) || substitutes_for(need);
            });
            if (!pick.is_whole) artifact.parts.assign(pick.parts.begin(), pick.parts.end());
            if (!pick.is_required)
                artifact.optional_for.assign(pick.optional_for.begin(), pick.optional_for.end());
        }
    }

    [[noreturn]] void refuse_nothing(const Names& skipped) const {
        if (query_.file_set == FileSet::runtime && skipped.empty()) {
            throw bad_usage(
                "nothing to install: no running program uses these components",
                "name the libraries that your program loads" | hint::set("use {}", "--files", "build"));
        }
        throw bad_usage(skipped.empty() ? "nothing to install: the list of components is empty"
                                        : fmt::format("nothing to install: {} has no {} for {}", title(),
                                                      join(skipped, " or "), platform_.name),
                        hint::run("{} lists what it has", "components " + cuda_.release().version.label()));
    }

    const Query& query_;
    std::optional<Platform> target_;
    Platform platform_;
    const std::vector<Manifest>& manifests_;
    const Manifest& cuda_;
    Names keys_;                           ///< of every manifest, for any platform
    std::map<std::string, Offer> offers_;  ///< by identity: what this platform can have
    std::set<std::string> installed_;
    std::map<std::string, Pick> chosen_;  ///< by the identity of the archive's component
    std::deque<std::pair<std::string, std::string>> optional_;  ///< arguments for `add`
};

}  // namespace

Choice components(const Query& query, const std::vector<formats::Manifest>& manifests) {
    Choice choice{.selection = {.platform = query.platform, .targets = query.targets}};
    for (const auto& manifest : manifests) choice.selection.releases.push_back(manifest.release());
    Chooser(query, manifests, std::nullopt).run(choice);
    for (const auto target : query.targets) Chooser(query, manifests, target).run(choice);
    return choice;
}

}  // namespace minictk::choose
