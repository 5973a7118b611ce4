#include "install/change/change.hpp"

#include <algorithm>

#include "install/layout/placement.hpp"
#include "spec/names.hpp"

namespace minictk::change {
namespace {

sys::Time time_of_change(const Settings& settings, const Goal& goal) {
    if (!settings.source_date_epoch || goal.dates_new_files)
        return std::chrono::system_clock::now().time_since_epoch();
    return std::chrono::seconds(
        std::clamp<std::int64_t>(*settings.source_date_epoch, 0, limits::latest_time));
}

/// Returns the result for a prefix that is left as it is. `is_planned` marks a dry run in which a real run
/// would fetch components.
Change unmade_change(const Plan& plan, bool is_planned) {
    Change change{.was_needed = is_planned};
    for (const auto& component : plan.kept)
        change.statuses[component.artifact.label()] = Component::Status::kept;
    for (const auto& component : plan.to_fetch) {
        if (is_planned) change.statuses[component.artifact.label()] = Component::Status::planned;
    }
    return change;
}

/// Gives a note for each exclude pattern that matches nothing. A pattern that a kept component also has is
/// skipped: that component's archive has not been read, so the pattern may match something in it.
void note_idle_patterns(const Plan& plan, std::vector<RelativePath> paths, const Assembly& assembly,
                        const Reporter& reporter) {
    paths.insert(paths.end(), assembly.excluded.begin(), assembly.excluded.end());
    for (const auto& pattern : plan.to_fetch.front().exclude) {
        const layout::Placement placement(plan.goal.platform, {}, {pattern});
        if (std::ranges::none_of(plan.kept,
                                 [&](const auto& kept) { return is_among(pattern, kept.exclude); }) &&
            std::ranges::none_of(paths, [&](const auto& path) { return placement.is_excluded(path); }))
            reporter.note(
                fmt::format("the pattern '{}' excludes nothing; a pattern is a single path relative to the "
                            "toolkit's folder, such as doc or *.a",
                            pattern));
    }
}

void require_named_files(const Goal& goal, const Receipt& receipt,
                         const std::vector<RelativePath>& unexcluded) {
    for (const auto& [artifact, exclude] : goal.components) {
        for (const auto& name : artifact.named_files) {
            const auto is_it = [&](const RelativePath& path) { return layout::is_named(path, name); };
            const auto has_it = [&](const InstalledComponent& component) {
                return std::ranges::any_of(component.files, is_it, &PlacedEntry::layout_path);
            };
            if (std::ranges::any_of(receipt.components, has_it) ||
                std::ranges::any_of(receipt.generated, is_it, &Entry::path))
                continue;
            auto way_on = Hint(spec::releases_with(name));
            for (const auto& [path, entry] : receipt.tree()) {
                if (path.first() == "include" && path.str().ends_with('/' + name))
                    way_on = hint::because(
                        spec::releases_with(name),
                        fmt::format("include <{}>, which this release has", path.without_first().str()));
            }
            const bool may_be_excluded =
                std::ranges::any_of(unexcluded, is_it) || (unexcluded.empty() && !exclude.empty());
            throw bad_usage(
                may_be_excluded
                    ? fmt::format("{} was requested, but '{}' is excluded", name, join(exclude, "' and '"))
                    : fmt::format("{} {} of {} has no {}", artifact.label(), artifact.version,
                                  release_title(artifact.release.product, artifact.release.version), name),
                may_be_excluded ? "install the toolkit again without that pattern" : way_on);
        }
    }
}

Change attempt_change(Session& session, const Plan& plan, const ForeignPolicy& policy, prefix::Prefix* prefix,
                      prefix::Disk& disk) {
    const auto open_stage = [&]() -> prefix::Stage& {
        return prefix->open_stage(may_swap(disk, policy, !plan.kept.empty()));
    };
    const bool fetches = !plan.to_fetch.empty();
    StagedComponents staged;
    if (fetches && prefix == nullptr) return unmade_change(plan, true);
    if (fetches) {
        staged = stage_components(session, plan, open_stage(), disk.root());
        disk.look_again();  // fetching can take minutes
    }

    auto assembly = assemble(plan, std::move(staged.components), disk, policy.replaces(),
                             time_of_change(session.settings(), plan.goal));
    require_named_files(plan.goal, assembly.receipt, staged.unexcluded);
    for (const auto& [text, components] : assembly.warnings) {
        const auto is_new = [&](const std::string& name) { return staged.statuses.contains(name); };
        if (std::ranges::any_of(components, is_new)) session.reporter().warn(text);
    }
    for (const auto& note : assembly.notes) session.reporter().note(note);
    if (fetches && plan.goal.scope != Goal::Scope::amend)
        note_idle_patterns(plan, std::move(staged.unexcluded), assembly, session.reporter());
    Change change{.was_needed = differs(assembly, disk, policy)};
    for (const auto& component : assembly.receipt.components) {
        const auto label = component.artifact.label();
        change.statuses[label] = staged.statuses.try_emplace(label, Component::Status::kept).first->second;
    }
    if (change.was_needed && prefix != nullptr) {
        if (!fetches) open_stage();
        commit(assembly, *prefix, disk, policy, session.reporter());
    }
    change.receipt = std::move(assembly.receipt);
    return change;
}

}  // namespace

Change change_prefix(Session& session, const Plan& plan, const ForeignPolicy& policy, prefix::Prefix* prefix,
                     prefix::Disk& disk) {
    try {
        return attempt_change(session, plan, policy, prefix, disk);
    } catch (const Error& error) {
        if (error.cause() == ErrorCause::no_permission && standing(plan, disk) != Standing::differs &&
            !deletes_any(disk, policy)) {
            session.reporter().note(
                fmt::format("cannot update the toolkit, so using it as it is: {}", error.what()));
            return unmade_change(plan, false);
        }
        auto* cache = session.cache();
        const auto folder = sys::is_present(disk.root()) ? disk.root() : disk.root().parent_path();
        if (error.cause() != ErrorCause::no_space || cache == nullptr || !cache->make_room_for(folder)) throw;
    }
    session.reporter().resume();
    return attempt_change(session, plan, policy, prefix, disk);
}

}  // namespace minictk::change
