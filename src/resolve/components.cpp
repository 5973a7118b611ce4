#include "resolve/components.hpp"

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <set>

#include "base/text/text.hpp"
#include "resolve/compatibility.hpp"
#include "resolve/fit.hpp"
#include "spec/names.hpp"

namespace minictk::resolve {
namespace {

using formats::Manifest;
using spec::Name;
using Names = std::vector<std::string>;

Names listed_for(const std::string& identity, const Catalog::Lists& lists) {
    return lists.contains(identity) ? lists.at(identity) : Names();
}

/// Throws if the name belongs to a product or a platform that the request does not include.
void check_fit(const Name& name, const Query& query, const Names& products) {
    if (!name.product.empty() && !is_among(name.product, products)) {
        throw bad_usage(
            fmt::format("'{}' is not part of the toolkit, but of the product {}", name.text, name.product),
            spec::hint_at_product(name));
    }
    const auto fits_name = [&](Platform platform) { return spec::fits(name.platform, platform); };
    if (!fits_name(query.platform) && std::ranges::none_of(query.hosts, fits_name) &&
        std::ranges::none_of(query.targets, fits_name)) {
        const auto other = std::ranges::find_if(Platform::all(), fits_name);
        throw bad_usage(
            fmt::format("'{}' is for {}, but the request is for {}", name.text,
                        replace_all(join(name.platform, " "), "win", "Windows"), query.platform.name),
            "name the component without a platform" |
                (other == Platform::all().end()
                     ? Hint()
                     : hint::set("use {}", "--host-platform", std::string(other->name))));
    }
    if (name.target && name.target != query.platform &&
        std::ranges::count(query.targets, *name.target) == 0 && query.hosts.size() < 2)
        throw bad_usage(fmt::format("'{}' is for cross-compiling", name.text),
                        hint::set("use {}", "--target-platform", std::string(name.target->name)));
}

/// Picks the archives for one platform: either the toolkit's own platform, or a cross-compilation `target`.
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

    /// Adds this platform's archives to `choice`. For a target, `choice` must already hold the
    /// toolkit's own archives.
    void run(Choice& choice) {
        Names skipped;
        Names marked;  // the names whose environment marker excludes this platform
        Names products;
        for (const auto& manifest : manifests_) products.push_back(manifest.release().product);
        std::set<std::string> identities;
        auto named = query_.components;
        if (named.empty()) named.push_back({"mini"});
        for (const auto& one : named) {
            one.origin.within([&] {
                const auto name = spec::read_name(one.text, keys_, cuda_.release().version, platform_);
                if (std::ranges::count(name.skipped_on, platform_) > 0)
                    return marked.push_back(one.text.substr(0, one.text.find(';')));
                if (!target_) check_fit(name, query_, products);
                const auto own = identities_of(name);
                if (is_among("cuda_compat", own)) require_forward_compatibility(name);
                identities.insert(own.begin(), own.end());
                note_files(name, own, choice.notes);
            });
        }
        for (auto product = manifests_.begin() + 1; product != manifests_.end(); ++product)
            add_defaults(*product, identities, choice.notes);
        for (const auto& identity : identities) {
            if (!add(identity, {})) skipped.push_back(identity);
        }
        if ((target_ || chosen_.empty()) && !is_among(platform_.name, cuda_.platforms()))
            throw NoBuild(cuda_, platform_);
        if (!marked.empty()) {
            const auto why =
                fmt::format("the environment marker of {} excludes {}", join(marked, ", "), platform_.name);
            if (chosen_.empty() && !target_)
                throw named.front().origin.locate(
                    bad_usage("nothing to install: " + why, "remove the marker"));
            choice.notes.push_back("skipping a name: " + why);
        }
        if (chosen_.empty() && !target_) throw named.front().origin.locate(nothing_to_install(skipped));
        // Optional components are added last, so that a component which is also required is not
        // treated as optional.
        for (; !optional_.empty(); optional_.pop_front())
            add(optional_.front().first, optional_.front().second);

        if (!skipped.empty())
            choice.notes.push_back(
                fmt::format("skipping {}: not in {} for {}", join(skipped, ", "), title(), platform_.name));
        auto& selection = choice.selection;
        // Another product's build must suit the toolkit's version after this install, so CUDA's own builds
        // are picked first.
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
    /// How much of an archive is to be installed, and whether it is required.
    struct Pick {
        bool is_required = false;
        bool is_whole = false;
        std::set<std::string> parts;
        std::set<std::string> optional_for;
        std::set<std::string> named_files;
        std::set<std::string> extra_files;
        bool is_for_files_only = false;  ///< the component is wanted only for the files listed above
    };

    [[nodiscard]] std::string title() const {
        return release_title(cuda_.release().product, cuda_.release().version);
    }

    [[nodiscard]] bool is_offered(const std::string& identity) const {
        return offers_.contains(holder_of(identity));
    }

    /// Returns the components that a name stands for. Throws if the name's version constraints are not met.
    [[nodiscard]] Names identities_of(const Name& name) const {
        const auto& release = cuda_.release().version;
        auto meanings = name.meanings;
        if (!name.file.empty()) {
            const auto holder =
                std::ranges::find_if(meanings, [&](const std::string& one) { return is_offered(one); });
            const auto rows = known_files(name.file);
            const auto is_gone = [&](const KnownFile& row) {
                return row.gone && release >= *row.gone && row.name.find(".so") != std::string::npos;
            };
            const bool is_here = !target_ && spec::fits(name.platform, platform_);
            if (is_here &&
                (holder == meanings.end() || (!rows.empty() && std::ranges::all_of(rows, is_gone))))
                throw bad_usage(fmt::format("{} has no {} for {}", title(), name.file, platform_.name),
                                spec::releases_with(name.file));
            meanings = {holder != meanings.end() ? *holder : meanings.front()};
        }
        Names identities;
        for (const auto& meaning : meanings) {
            const auto group = catalog().groups.find(meaning);
            const bool is_single = group == catalog().groups.end() && meaning != "all";
            if (is_single) identities.push_back(meaning);
            if (group != catalog().groups.end())
                identities.insert(identities.end(), group->second.begin(), group->second.end());
            for (const auto& [identity, offer] : offers_) {
                if (meaning == "all" && offer.manifest == &cuda_ && !is_among(identity, catalog().driver))
                    identities.push_back(identity);
            }
            const auto offer = offers_.find(holder_of(meaning));
            const auto version =
                offer == offers_.end()
                    ? ""
                    : offer->second.manifest->builds(offer->second.key, platform_).front().version;
            const bool is_of_release = !is_single || name.text.find('[') != std::string::npos;
            if (!target_)
                spec::check_versions(name, name.product.empty() ? release : query_.toolkit.value_or(release),
                                     is_of_release ? "" : holder_of(meaning), Version::parse(version));
        }
        return identities;
    }

    /// Throws if the release has no `cuda_compat` archive for the request. Other missing components are
    /// only skipped, but without this package, programs would not start on the old driver that it was
    /// requested for.
    void require_forward_compatibility(const Name& name) const {
        const auto has_it = [&](Platform platform) { return cuda_.has("cuda_compat", platform); };
        if (target_ || platform_.is_windows() || has_it(platform_) ||
            std::ranges::any_of(query_.hosts, has_it))
            return;
        throw bad_usage(
            fmt::format("'{}' is not among the archives of {} for {}", name.text, title(), platform_.name),
            (is_offered("cuda_compat_orin") ? "on a Jetson Orin, name cuda_compat_orin" : Hint()) |
                forward_compatibility(cuda_.release().version));
    }

    /// Records the files that a name asks for. A named file is kept whatever `--files` says, and so are the
    /// headers that it includes.
    void note_files(const Name& name, const Names& identities, Names& notes) {
        const auto set = query_.file_set;
        const auto keep = [&](const std::string& identity, const std::set<std::string>& files,
                              bool is_named) {
            const bool is_useless = substitutes_for(identity).has_value();
            if (!is_offered(identity) || (target_ && is_useless)) return;
            const auto holder = holder_of(identity);
            auto& pick = chosen_[holder];
            (is_named ? pick.named_files : pick.extra_files).insert(files.begin(), files.end());
            pick.is_required = true;
            if (is_named && !is_useless) return;  // `add` does the rest
            pick.is_for_files_only = pick.is_for_files_only || holder == identity;
            if (holder != identity) pick.parts.insert(identity);
        };
        if (name.is_for_building && set == FileSet::runtime && !target_)
            notes.push_back(
                fmt::format("'{}' is for building, but only the files for running are installed", name.text));
        for (const auto& identity : identities) {
            if (name.is_static && set != FileSet::all) keep(identity, {"*_static*"}, false);
            if (name.file.empty() || !spec::fits(name.platform, platform_)) continue;
            if (!target_ || set != FileSet::all) keep(identity, {name.file}, !target_);
            if (set != FileSet::runtime) continue;
            for (const auto& [component, headers] : spec::headers_behind(name.file, cuda_.release().version))
                keep(component, headers, false);
        }
    }

    void add_defaults(const Manifest& manifest, std::set<std::string>& identities, Names& notes) const {
        const auto& [name, version, digest] = manifest.release();
        const auto& product = catalog().products.at(name);
        auto defaults = product.defaults;
        std::erase_if(defaults,
                      [&](const std::string& component) { return !manifest.has(component, platform_); });
        if (defaults.empty()) throw NoBuild(manifest, platform_);
        if (std::ranges::none_of(product.in_place, [&](const auto& other) {
                return identities.contains(other.first) && is_offered(other.first);
            }))
            identities.insert(defaults.begin(), defaults.end());
        for (const auto& link : product.links) {
            const auto other = link.with.substr(0, link.with.find('='));
            const auto is_it = [&](const Release& release) { return release.product == other; };
            if (target_ || version < link.from || (link.before && version >= *link.before) ||
                std::ranges::any_of(manifests_, is_it, &Manifest::release) ||
                std::ranges::any_of(query_.installed, is_it, &Artifact::release))
                continue;
            notes.push_back(
                fmt::format("{} links against {}, which is installed only if you also name the product {}",
                            release_title(name, version), link.library.empty() ? other : link.library,
                            other == link.with ? other + "=VERSION" : link.with));
        }
    }

    /// Returns the component whose archive holds `identity`. That is usually `identity` itself, but before
    /// CUDA 13, for example, it is `cuda_nvcc` for `cuda_crt`.
    [[nodiscard]] std::string holder_of(const std::string& identity) const {
        const auto part = catalog().parts.find(identity);
        return offers_.contains(identity) || part == catalog().parts.end() ? identity : part->second.whole;
    }

    [[nodiscard]] Names needs_of(const std::string& identity) const {
        const auto& product = offers_.at(holder_of(identity)).manifest->release().product;
        if (product == cuda_product) return listed_for(identity, catalog().needs);
        const auto& data = catalog().products.at(product);
        return data.in_place.contains(identity) ? data.in_place.at(identity) : data.needs;
    }

    /// Some components are useless for the request, such as a compiler with `--files runtime` or for a
    /// cross-compilation target. For such a component, returns the components to install instead, which may
    /// be an empty list. For any other component, returns nothing.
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

    /// Adds a component and its dependencies. For an optional component, `bringer` is the component that
    /// brings it along. For a required component, `bringer` is empty. Returns false if this release lacks
    /// the component.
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
        for (const auto& opened : listed_for(identity, catalog().opens)) bring(opened, false);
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
            artifact.named_files.assign(pick.named_files.begin(), pick.named_files.end());
            artifact.extra_files.assign(pick.extra_files.begin(), pick.extra_files.end());
            if (!pick.is_whole && !pick.is_for_files_only)
                artifact.parts.assign(pick.parts.begin(), pick.parts.end());
            if (!pick.is_required)
                artifact.optional_for.assign(pick.optional_for.begin(), pick.optional_for.end());
        }
    }

    [[nodiscard]] Error nothing_to_install(const Names& skipped) const {
        if (query_.file_set == FileSet::runtime && skipped.empty()) {
            return bad_usage(
                "nothing to install: these components have no files that are needed at run time",
                "name the libraries that your program loads" | hint::set("use {}", "--files", "build"));
        }
        if (skipped.empty())
            return bad_usage("nothing to install: these packages hold no files of the toolkit",
                             "name a component, such as nvcc");
        return bad_usage(fmt::format("nothing to install: {} has no {} for {}", title(),
                                     join(skipped, " or "), platform_.name),
                         hint::run("{} lists what it has", "components " + cuda_.release().version.label()));
    }

    const Query& query_;
    std::optional<Platform> target_;
    Platform platform_;
    const std::vector<Manifest>& manifests_;
    const Manifest& cuda_;
    Names keys_;                           ///< every manifest's components, for all platforms
    std::map<std::string, Offer> offers_;  ///< the components available for this platform, by identity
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

void check_names(const spec::Spec& spec, const Version& release) {
    Query query{.hosts = spec.hosts.empty() ? std::vector{spec::platform_or_own("")} : spec.hosts};
    query.platform = query.hosts.front();
    query.targets = targets_of(query.platform, query.hosts, spec.targets);
    Names others;
    for (const auto& [product, version] : spec.products) others.push_back(product);
    for (const auto& text : spec::texts_of(spec.components)) {
        const auto name = spec::read_name(text, {}, release, query.platform);
        if (std::ranges::count(name.skipped_on, query.platform) > 0) continue;
        check_fit(name, query, others);
        const auto& meaning = name.meanings.front();
        std::optional<Version> version;
        for (const auto& known : known_versions(meaning)) {
            if (is_among(release.label(), known.releases)) version = known.version;
        }
        const bool is_of_release =
            meaning == "all" || catalog().groups.contains(meaning) || text.find('[') != std::string::npos;
        spec::check_versions(name, release, is_of_release ? "" : meaning, version);
    }
}

}  // namespace minictk::resolve
