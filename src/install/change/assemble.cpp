#include "install/change/change.hpp"

#include <algorithm>

#include "install/layout/generated.hpp"
#include "install/layout/placement.hpp"
#include "model/catalog/layout_rules.hpp"
#include "resolve/compatibility.hpp"

namespace minictk::change {
namespace {

/// The foreign files in the prefix. With `from_scratch`, as in replace mode, they are ignored.
class Neighbours {
public:
    Neighbours(prefix::Disk& disk, bool from_scratch) : disk_(disk), are_ignored_(from_scratch) {}

    /// Returns true if a foreign file or folder is at the path, or a foreign file is where one of its parent
    /// folders should be.
    [[nodiscard]] bool hold(const RelativePath& path) const {
        if (are_ignored_ || disk_.is_listed(path.str()) || disk_.is_listed_folder(path.str())) return false;
        if (disk_.status(path).exists()) return true;
        auto above = path.parent();
        while (!above.empty() && !disk_.status(above).exists()) above = above.parent();
        return !above.empty() && !disk_.status(above).is_folder() && !disk_.is_listed(above.str());
    }

    [[nodiscard]] bool already_have(const Entry& entry) const {
        return entry.path.first() != state_folder && hold(entry.path) && disk_.has_content(entry);
    }

    /// Returns true if the prefix is another installer's toolkit. A prefix whose receipt lists the `targets`
    /// folder has minictk's layout, and stays minictk's whatever is added to it.
    [[nodiscard]] bool are_a_toolkit(Platform platform) const {
        if (are_ignored_ || disk_.is_listed_folder("targets/" + layout_rules(platform).targets)) return false;
        // A Windows toolkit has no `targets` folder to show who installed it, and people copy their own DLLs
        // into it. So only these two files count as signs of another installer.
        if (platform.is_windows())
            return hold(RelativePath("bin/nvcc.exe")) || hold(RelativePath("version.json"));
        const auto files = disk_.foreign_files();
        return std::ranges::any_of(files, [](const prefix::ForeignFile& file) {
            return file.holds_files && is_among(file.name.substr(0, file.name.find('/')),
                                                {"bin", "include", "lib", "lib64", "targets"});
        });
    }

private:
    prefix::Disk& disk_;
    bool are_ignored_;
};

/// Merges the components, leaving out each optional component that clashes with a foreign file. An optional
/// component is also left out if every component that brought it along was left out or could not be fetched.
layout::Merged merge_what_fits(InstalledComponents components, const layout::MergeRules& rules,
                               const Neighbours& neighbours, std::vector<std::string>& notes) {
    const auto needed = resolve::still_needed(artifacts_of(components));
    std::erase_if(components,
                  [&](const auto& component) { return !needed.contains(component_id(component.artifact)); });
    auto merged = layout::merge(std::move(components), rules);
    const auto is_blocked = [&](const InstalledComponent& component) {
        const auto& [artifact, exclude, files] = component;
        const auto clash =
            std::find_if(artifact.optional_for.empty() ? files.end() : files.begin(), files.end(),
                         [&](const PlacedEntry& file) {
                             return neighbours.hold(file.entry.path) && !neighbours.already_have(file.entry);
                         });
        if (clash == files.end()) return false;
        notes.push_back(
            fmt::format("skipping {}, an optional dependency of {}: the prefix has another installer's {}",
                        artifact.label(), join_some(artifact.optional_for), clash->entry.path.str()));
        return true;
    };
    return std::erase_if(merged.components, is_blocked) == 0
               ? std::move(merged)
               : merge_what_fits(std::move(merged.components), rules, neighbours, notes);
}

/// Returns true if the plan keeps exactly the receipt's components, undamaged. They need not be merged again.
bool keeps_all(const Plan& plan, const prefix::Disk& disk) {
    return plan.to_fetch.empty() && plan.damaged.empty() && disk.receipt() &&
           plan.kept.size() == disk.receipt()->components.size();
}

/// Updates the `.pc` files of an earlier layout, from the installed files rather than from their archives.
/// Adds their new content to `texts`.
InstalledComponents with_current_pkg_config(InstalledComponents kept, Platform platform, prefix::Disk& disk,
                                            std::map<Digest, std::string>& texts) {
    if (!disk.receipt() || disk.receipt()->layout >= current_layout) return kept;
    for (auto& component : kept) {
        for (auto& [entry, layout_path, is_foreign] : component.files) {
            if (is_foreign || !layout::is_pkg_config(entry, platform) || !disk.has_content(entry)) continue;
            const auto text = layout::relocate_pkg_config(
                sys::read_file(sys::below(disk.root(), entry.path), entry.size), layout_path, platform);
            entry = entry.with_content(hash::sha256(text), text.size());
            texts[entry.sha256] = text;
        }
    }
    return kept;
}

}  // namespace

Assembly assemble(const Plan& plan, InstalledComponents staged, prefix::Disk& disk, bool from_scratch,
                  sys::Time now) {
    const bool has_links = !plan.goal.platform.is_windows() && !sys::on_windows;
    const Neighbours neighbours(disk, from_scratch);
    layout::MergeRules merge_rules{.windows = !has_links};
    layout::GenerateRules generate_rules{
        .platform = plan.goal.platform,
        .links = has_links,
        .extends_layout = !neighbours.are_a_toolkit(plan.goal.platform),
        .hides_from_git = plan.goal.hides_from_git || disk.is_listed(".gitignore"),
        .has_release_header =
            plan.goal.has_release_header || disk.is_listed(std::string(layout::release_header_path)),
        .is_taken = [&](const RelativePath& path) { return neighbours.hold(path); }};
    if (!from_scratch) {
        merge_rules.existing_link = [&](const RelativePath& path) { return disk.foreign_link(path); };
        const auto license = disk.listed().find(RelativePath("LICENSE"));
        if (license != disk.listed().end()) generate_rules.current_license = license->second.sha256;
    }

    std::map<Digest, std::string> texts;
    std::vector<std::string> notes;
    for (auto& component : with_current_pkg_config(plan.kept, plan.goal.platform, disk, texts))
        staged.push_back(std::move(component));
    auto merged = keeps_all(plan, disk)
                      ? layout::Merged{.components = layout::in_precedence(std::move(staged))}
                      : merge_what_fits(std::move(staged), merge_rules, neighbours, notes);
    // A foreign file that already has the right content is used, and stays foreign.
    auto components = with_foreign(std::move(merged.components),
                                   [&](const Entry& entry) { return neighbours.already_have(entry); });
    for (auto& component : components) {
        component.artifact.optional_for.clear();
        component.artifact.pack.reset();
        if (component.artifact.file_set == FileSet::all) component.artifact.named_files.clear();
    }
    const auto cuda = resolve::toolkit_version(artifacts_of(components), plan.goal.cuda);
    auto generated = layout::generate(cuda, components, generate_rules);
    texts.merge(generated.texts);
    auto idle = idle_targets(plan.goal.targets, artifacts_of(components));
    return {.receipt = prefix::with_times_of_change({.platform = plan.goal.platform,
                                                     .cuda = cuda,
                                                     .components = std::move(components),
                                                     .generated = std::move(generated.entries),
                                                     .idle_targets = std::move(idle)},
                                                    disk, plan.damaged, plan.goal.dates_new_files,
                                                    std::chrono::floor<std::chrono::seconds>(now).count()),
            .texts = std::move(texts),
            .damaged = plan.damaged,
            .now = now,
            .warnings = std::move(merged.warnings),
            .notes = std::move(notes),
            .excluded = std::move(generated.excluded)};
}

}  // namespace minictk::change
