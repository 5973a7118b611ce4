#include "install/layout/generated.hpp"

#include <algorithm>
#include <set>

#include "base/sha256.hpp"
#include "base/text/text.hpp"
#include "install/layout/placement.hpp"
#include "model/formats/documents.hpp"

namespace minictk::layout {
namespace {

/// Picks the root `LICENSE`. In order of preference: the current licence, cudart's licence, which is the
/// toolkit's own agreement, and the first component's. cudart's is preferred because the first by name is
/// often CCCL's, which is an open-source licence.
std::optional<Entry> root_license(const InstalledComponents& components, const Tree& tree,
                                  const std::optional<Digest>& current) {
    std::optional<Entry> best;
    int best_rank = -1;
    for (const auto& component : components) {
        const auto found = tree.find(RelativePath("licenses") / component.artifact.name / "LICENSE");
        if (found == tree.end() || !found->second.is_file()) continue;
        const int rank =
            (found->second.sha256 == current ? 2 : 0) + (component.artifact.name == "cuda_cudart" ? 1 : 0);
        if (rank <= best_rank) continue;
        best = found->second;
        best_rank = rank;
    }
    return best;
}

/// Returns the relative path to `to` from the folder that holds `from`. Both are paths in the prefix.
std::string way_to(const RelativePath& from, const RelativePath& to) {
    std::string way;
    for (auto folder = from.parent(); !folder.empty(); folder = folder.parent()) way += "../";
    return way + to.str();
}

/// Returns a script that starts `program`. A link would not work: Windows toolkits have no links, and some
/// programs find their files relative to the path that started them.
std::string launcher(const RelativePath& program, Platform platform) {
    if (platform.is_windows())
        return fmt::format("@\"%~dp0..\\{}\" %*\r\n",
                           replace_all(replace_all(program.str(), "/", "\\"), "%", "%%"));
    return fmt::format("#!/bin/sh\nexec \"$(dirname -- \"$(readlink -f -- \"$0\")\")\"/{} \"$@\"\n",
                       quoted_for_sh("../" + program.str()));
}

class Generator {
public:
    Generator(const InstalledComponents& components, const GenerateRules& rules)
        : components_(components),
          rules_(rules),
          layout_(layout_rules(rules.platform)),
          tree_(tree_of(components)) {
        for (const auto& [artifact, exclude, files] : components)
            placements_.emplace_back(rules.platform, artifact, exclude);
        for (const auto& [path, entry] : tree_) {
            taken_.insert(key(path));
            newest_ = std::max(newest_, entry.mtime);
        }
    }

    Generated run(const Version& cuda) {
        if (auto license = root_license(components_, tree_, rules_.current_license))
            offer(RelativePath("LICENSE"), std::move(*license));
        if (holds(RelativePath("lib64"))) offer_link(RelativePath("lib"), RelativePath("lib64"));
        offer_text(RelativePath("version.json"), formats::write_version_json(cuda, components_));
        for (std::size_t i = 0; i < components_.size(); ++i)
            add_launchers(components_[i], placements_[i].own_folder());
        if (rules_.hides_from_git) offer_text(RelativePath(".gitignore"), "*\n");
        if (rules_.has_release_header && rules_.links) {
            for (const auto& [path, text] : release_headers(cuda, tree_)) offer_text(path, text);
        }
        for (const auto& [path, text] : math_headers(rules_.platform, components_)) offer_text(path, text);
        add_targets();
        if (!rules_.extends_layout) return std::move(generated_);
        for (const auto& rule : layout_.also_at) {
            for (const auto& component : components_) {
                if (rule.component.empty() || rule.component == component.artifact.label())
                    add_second_paths(rule, component);
            }
        }
        return std::move(generated_);
    }

private:
    [[nodiscard]] std::string key(const RelativePath& path) const {
        return rules_.links ? path.str() : lowercase(path.str());
    }

    /// Whether something is, or will be, at the path or below it.
    [[nodiscard]] bool holds(const RelativePath& path) const {
        const auto folder = key(path) + '/';
        const auto inside = taken_.lower_bound(folder);
        return taken_.contains(key(path)) || (inside != taken_.end() && inside->starts_with(folder));
    }

    /// Adds the entry and returns true, unless its path is in use, is below a file or link, or is excluded by
    /// every component.
    bool offer(const RelativePath& path, Entry entry) {
        if (holds(path) || rules_.is_taken(path)) return false;
        for (auto above = path.parent(); !above.empty(); above = above.parent()) {
            if (taken_.contains(key(above)) && !(tree_.contains(above) && tree_.at(above).is_folder()))
                return false;
        }
        const auto excludes = [&](const Placement& placement) { return placement.is_excluded(path); };
        if (path.str() != "lib" && path.first() != state_folder &&
            std::ranges::all_of(placements_, excludes)) {
            generated_.excluded.push_back(path);
            return false;
        }
        taken_.insert(key(path));
        entry.path = path;
        generated_.entries.push_back(std::move(entry));
        return true;
    }

    void offer_link(const RelativePath& path, const RelativePath& to) {
        if (rules_.links) offer(path, {.type = Entry::Type::link, .target = way_to(path, to)});
    }

    void offer_text(const RelativePath& path, const std::string& text, bool executable = false) {
        const auto digest = hash::sha256(text);
        if (offer(path, {.executable = executable, .size = text.size(), .mtime = newest_, .sha256 = digest}))
            generated_.texts[digest] = text;
    }

    void add_targets() {
        if (layout_.targets.empty()) return;
        const RelativePath targets("targets");
        bool is_cross = false;
        for (const auto& [artifact, exclude, files] : components_) {
            if (!artifact.target) continue;
            is_cross = true;
            const auto& other = layout_rules(*artifact.target);
            if (!other.targets_alias.empty() && holds(targets / other.targets) && rules_.links)
                offer(targets / other.targets_alias, {.type = Entry::Type::link, .target = other.targets});
        }
        // Once a `targets` folder exists, nvcc looks nowhere else. So with a cross-compilation target, even
        // another installer's toolkit needs these links.
        if (!rules_.extends_layout && !is_cross) return;
        for (const auto& [name, folder] : {std::pair("include", "include"), std::pair("lib", "lib64")}) {
            const RelativePath path(folder);
            if (holds(path) || (is_cross && rules_.is_taken(path)))
                offer_link(targets / layout_.targets / name, path);
        }
    }

    /// Gives the component's files the second paths that `rule` names. Each file gets its own link, or a copy
    /// on Windows. With one link to the whole folder, a tool that follows links would also copy other
    /// components' files.
    void add_second_paths(const LayoutRules::AlsoAt& rule, const InstalledComponent& component) {
        const auto from = rule.from + '/';
        for (const auto& file : component.files) {
            const auto& path = file.entry.path;
            if (!path.str().starts_with(from) || file.entry.is_folder() || !tree_.contains(path)) continue;
            const auto rest = path.str().substr(from.size());
            if (!rule.name.empty() && (rest != path.name() || !glob_matches(rule.name, lowercase(rest))))
                continue;
            const auto second = RelativePath(rule.to) / (rest + rule.suffix);
            if (rules_.platform.is_windows()) {
                offer(second, tree_.at(path));
            } else {
                offer_link(second, path);
            }
        }
    }

    void add_launchers(const InstalledComponent& component, const RelativePath& folder) {
        if (folder.empty()) return;
        const bool is_windows = rules_.platform.is_windows();
        for (const auto& [name, patterns] : layout_.own_folders.at(component.artifact.name).programs) {
            for (const auto& pattern : patterns) {
                const auto whole = (folder / pattern).str();
                const auto found = std::ranges::find_if(component.files, [&](const PlacedEntry& file) {
                    const auto& path = file.entry.path;
                    return !file.entry.is_folder() && whole.ends_with(path.name()) &&
                           glob_matches(whole, path.str()) &&
                           is_windows == (whole.ends_with(".exe") || whole.ends_with(".bat"));
                });
                if (found == component.files.end()) continue;
                offer_text(RelativePath("bin") / (is_windows ? name + ".bat" : name),
                           launcher(found->entry.path, rules_.platform), !is_windows);
                break;
            }
        }
    }

    const InstalledComponents& components_;
    const GenerateRules& rules_;
    const LayoutRules& layout_;
    Tree tree_;
    std::vector<Placement> placements_;
    std::set<std::string> taken_;  ///< the `key` of each component's path and each generated path
    std::int64_t newest_ = 0;
    Generated generated_;
};

}  // namespace

Generated generate(const Version& cuda, const InstalledComponents& components, const GenerateRules& rules) {
    return Generator(components, rules).run(cuda);
}

}  // namespace minictk::layout
