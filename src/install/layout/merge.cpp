#include "install/layout/merge.hpp"

#include <algorithm>
#include <set>

#include "base/text/text.hpp"

namespace minictk::layout {
namespace {

/// One component's claim to put an entry at a path.
struct Claim {
    InstalledComponent* owner;
    PlacedEntry* file;

    [[nodiscard]] std::string name() const { return owner->artifact.label(); }
    [[nodiscard]] Entry& entry() const { return file->entry; }
};

Error unsafe(const Claim& claim, std::string_view problem) {
    return {
        ErrorKind::check,
        fmt::format("{} is unsafe to install: '{}' {}", claim.name(), claim.file->layout_path.str(), problem),
        "nothing was installed; check the archive, and any links that the prefix already has"};
}

class Merger {
public:
    Merger(InstalledComponents& components, const MergeRules& rules)
        : rules_(rules), links_(rules.existing_link, rules.windows) {
        for (auto& component : components) {
            for (auto& file : component.files) claims_.push_back({.owner = &component, .file = &file});
        }
        if (!rules.windows && !rules.existing_link(RelativePath("lib")))
            links_.add(RelativePath("lib"), "lib64");
    }

    std::vector<MergeWarning> run() {
        add_links();
        for (const auto& claim : claims_) locate(claim);
        for (const auto& claim : claims_) settle(claim);
        // A link that lost its path to a folder or file will not exist, so nothing can lead through it.
        for (const auto& claim : claims_) {
            if (claim.entry().is_link() && !is_won_by_link(located_.at(claim.file)))
                links_.remove(located_.at(claim.file));
        }
        check_links();
        for (const auto& [pair, paths] : collisions_) {
            warnings_.push_back(
                {.text = fmt::format("{} and {} have different versions of {}; using the version from {}",
                                     pair.first, pair.second, join_some(paths), pair.first),
                 .components = {pair.first, pair.second}});
        }
        return warnings_;
    }

    [[nodiscard]] bool is_left_out(const PlacedEntry& file) const { return left_out_.contains(&file); }

private:
    /// Links are added from the shallowest to the deepest, since the path of a deep link may pass through
    /// a shallow link.
    void add_links() {
        auto links = claims_;
        std::erase_if(links, [](const Claim& claim) { return !claim.entry().is_link(); });
        const auto depth = [](const Claim& link) {
            return std::ranges::count(link.file->layout_path.str(), '/');
        };
        std::ranges::stable_sort(links, {}, depth);
        for (const auto& claim : links) {
            if (const auto path = links_.locate(claim.file->layout_path))
                links_.add(*path, claim.entry().target);
        }
    }

    void locate(const Claim& claim) {
        const auto& layout_path = claim.file->layout_path;
        const auto path =
            claim.entry().is_folder() ? links_.follow({}, layout_path.str()) : links_.locate(layout_path);
        if (!path) throw unsafe(claim, "is below a link that leads out of the prefix or loops");
        if (lowercase(path->first()) == state_folder)
            throw unsafe(claim, "is inside .minictk, which is reserved");
        if (const auto problem = rules_.windows ? path->windows_problem() : std::nullopt)
            throw unsafe(claim, *problem);
        claim.entry().path = located_[claim.file] = *path;
        auto folder = claim.entry().is_folder() ? *path : path->parent();
        while (!folder.empty() && folders_.try_emplace(folder, claim).second) folder = folder.parent();
    }

    /// Decides which entry gets a path. A folder always wins. Among files and links, the first component
    /// wins. The loser is moved to `.minictk/shadowed`.
    void settle(const Claim& claim) {
        auto& entry = claim.entry();
        if (entry.is_folder()) return;
        const auto folder = folders_.find(entry.path);
        const bool lost_to_folder = folder != folders_.end();
        const auto& winner =
            lost_to_folder ? folder->second : winners_.try_emplace(entry.path, claim).first->second;
        if (!lost_to_folder && winner.entry().same_content(entry)) return;
        const auto& ours = claim.file->layout_path.str();
        const auto& theirs = winner.file->layout_path.str();
        if (winner.owner != claim.owner) {
            collisions_[{winner.name(), claim.name()}].push_back(entry.path.str());
        } else if (rules_.windows && (lowercase(theirs) + '/').starts_with(lowercase(ours) + '/') &&
                   !(theirs + '/').starts_with(ours + '/')) {
            warnings_.push_back(
                {.text = fmt::format(
                     "{}: '{}' and '{}' differ only by case, so Windows cannot hold both; the first is used",
                     claim.name(), theirs.substr(0, ours.size()), ours),
                 .components = {claim.name()}});
        } else {
            throw unsafe(claim, fmt::format("and '{}' need the same path", theirs));
        }
        entry.path =
            RelativePath(state_folder) / "shadowed" / (entry.is_file() ? entry.sha256.hex() : "link");
    }

    [[nodiscard]] bool is_won_by_link(const RelativePath& path) const {
        const auto winner = winners_.find(path);
        return winner != winners_.end() && winner->second.entry().is_link();
    }

    void check_links() {
        // `add_links` assumed that the first link at each path would win. The real winners are known now, so
        // links are checked against those winners.
        for (const auto& [path, claim] : winners_) {
            links_.remove(path);
            if (claim.entry().is_link()) links_.add(path, claim.entry().target);
        }
        for (const auto& claim : claims_) {
            auto& entry = claim.entry();
            if (!entry.is_link() || !is_on_disk(entry)) continue;
            const auto end = links_.follow(entry.path.parent(), entry.target);
            if (end && !rules_.windows) continue;
            const auto file = end ? winners_.find(*end) : winners_.end();
            if (file != winners_.end() && file->second.entry().is_file()) {
                const auto path = entry.path;
                entry = file->second.entry();
                entry.path = path;
                continue;
            }
            warnings_.push_back(
                {.text = fmt::format(
                     "{}: left out the link {} -> {}, which {}", claim.name(), entry.path.str(), entry.target,
                     end ? "a Windows toolkit cannot contain" : "points outside the prefix or loops"),
                 .components = {claim.name()}});
            left_out_.insert(claim.file);
        }
    }

    const MergeRules& rules_;
    LinkFollower links_;
    std::vector<Claim> claims_;  ///< in the order of precedence
    std::map<const PlacedEntry*, RelativePath> located_;
    std::map<RelativePath, Claim> folders_;
    std::map<RelativePath, Claim> winners_;
    std::map<std::pair<std::string, std::string>, std::vector<std::string>> collisions_;
    std::set<const PlacedEntry*> left_out_;
    std::vector<MergeWarning> warnings_;
};

}  // namespace

InstalledComponents in_precedence(InstalledComponents components) {
    std::ranges::sort(components,
                      [](const auto& a, const auto& b) { return a.artifact.precedes(b.artifact); });
    return components;
}

Merged merge(InstalledComponents components, const MergeRules& rules) {
    components = in_precedence(std::move(components));
    Merger merger(components, rules);
    auto warnings = merger.run();
    for (auto& component : components)
        std::erase_if(component.files, [&](const PlacedEntry& file) { return merger.is_left_out(file); });
    return {.components = std::move(components), .warnings = std::move(warnings)};
}

}  // namespace minictk::layout
