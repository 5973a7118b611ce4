#include "install/change/plan.hpp"

#include <algorithm>

#include "resolve/compatibility.hpp"

namespace minictk::change {

Goal goal_of(const Receipt& receipt) {
    Goal goal{.scope = Goal::Scope::amend,
              .platform = receipt.platform,
              .cuda = receipt.cuda,
              .targets = receipt.targets()};
    for (const auto& [artifact, exclude, files] : receipt.components)
        goal.components.push_back({artifact, exclude});
    return goal;
}

Plan make_plan(const Goal& goal, const std::optional<Receipt>& receipt, std::set<RelativePath> damaged) {
    Plan plan{.goal = goal, .damaged = std::move(damaged)};
    // A damaged link or folder that minictk installed needs no archive, since the receipt describes it fully.
    const auto needs_archive = [&](const PlacedEntry& file) {
        return (file.is_foreign && goal.scope == Goal::Scope::replace) ||
               ((file.is_foreign || file.entry.is_file()) && plan.damaged.contains(file.entry.path));
    };
    const InstalledComponents none;
    const auto& installed = receipt ? receipt->components : none;
    std::map<ComponentId, const InstalledComponent*> others;
    for (const auto& component : installed) others[component_id(component.artifact)] = &component;

    std::vector<Artifact> artifacts;
    for (const auto& [artifact, exclude] : goal.components) {
        artifacts.push_back(artifact);
        const auto found = others.extract(component_id(artifact));
        const auto* had = found ? found.mapped() : nullptr;
        if (had != nullptr && receipt->platform == goal.platform && had->artifact.gives_files_of(artifact) &&
            had->exclude == exclude && std::ranges::none_of(had->files, needs_archive)) {
            plan.kept.push_back({artifact, exclude, had->files});
            plan.kept.back().artifact.contents = had->artifact.contents;
        } else {
            plan.to_fetch.push_back({artifact, exclude});
        }
    }
    if (goal.scope == Goal::Scope::add) {
        for (const auto& artifact : resolve::after_adding(artifacts_of(installed), artifacts)) {
            if (const auto staying = others.extract(component_id(artifact)))
                plan.kept.push_back(*staying.mapped());
        }
    }
    for (const auto& [id, component] : others) plan.removed.push_back(component->artifact.label());
    return plan;
}

Standing standing(const Plan& plan, prefix::Disk& disk) {
    const auto& receipt = disk.receipt();
    const auto is_recorded = [&](const InstalledComponent& kept) {
        return std::ranges::any_of(receipt->components, [&](const auto& had) {
            return had.artifact.label() == kept.artifact.label() &&
                   had.artifact.release == kept.artifact.release;
        });
    };
    const auto is_required = [](const auto& lacking) { return lacking.artifact.optional_for.empty(); };
    if (!receipt || !plan.damaged.empty() || plan.kept.size() != receipt->components.size() ||
        !std::ranges::all_of(plan.kept, is_recorded) || std::ranges::any_of(plan.to_fetch, is_required))
        return Standing::differs;
    const bool shows_in_git = plan.goal.hides_from_git && !disk.status(RelativePath(".gitignore")).exists();
    return !plan.to_fetch.empty() || receipt->layout < current_layout || shows_in_git ? Standing::lacks_extras
                                                                                      : Standing::current;
}

bool takes_away(const Plan& plan, const Receipt& receipt) {
    const auto replaces = [&](const PlannedComponent& next) {
        return std::ranges::any_of(receipt.components, [&](const InstalledComponent& installed) {
            const auto& had = installed.artifact;
            const auto& parts = next.artifact.parts;
            const bool keeps_parts =
                parts.empty() || (!had.parts.empty() && std::ranges::includes(parts, had.parts));
            return component_id(had) == component_id(next.artifact) &&
                   (had.sha256 != next.artifact.sha256 || had.file_set != next.artifact.file_set ||
                    installed.exclude != next.exclude || !keeps_parts);
        });
    };
    return !plan.removed.empty() || std::ranges::any_of(plan.to_fetch, replaces);
}

}  // namespace minictk::change
