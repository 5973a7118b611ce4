#include <algorithm>

#include "api/api.hpp"
#include "api/install.hpp"
#include "api/select.hpp"
#include "change/change.hpp"
#include "change/commit.hpp"
#include "choose/cache_key.hpp"
#include "choose/compatibility.hpp"
#include "layout/placement.hpp"
#include "text/glob.hpp"
#include "text/text.hpp"

namespace minictk {
namespace {

using Action = change::ForeignPolicy::Action;

/// Throws if replacing the prefix would delete something that the run was given to read.
void refuse_inputs_inside(const sys::Path& root, const Request& request, Session& session, bool force) {
    const auto& settings = session.settings();
    const auto refuse = [&](const sys::Path& path, std::string_view what,
                            const std::string& hint =
                                "move it out of the prefix, or choose another --prefix") {
        if (path.empty() || !sys::lies_in(path, root)) return;
        throw Error(ErrorKind::usage,
                    fmt::format("{} {} lies inside the prefix {}, which is to be replaced", what,
                                sys::text(path), sys::text(root)),
                    hint);
    };
    refuse(settings.cache_dir, "the cache", "choose another --cache-dir, or pass --no-cache");
    if (!force) return;  // the others are then refused like any other file
    refuse(request.lock, "the lock file");
    refuse(request.project, "the project's file");
    refuse(settings.pins, "the pins file");
    refuse(settings.ca_bundle, "the CA bundle");
    std::vector<std::string> products{std::string(cuda_product)};
    for (const auto& [name, product] : catalog().products) products.push_back(name);
    for (const auto& product : products) {
        for (const auto& folder : session.fetcher().sources().folders(product)) {
            if (folder.is_local() && sys::is_present(folder.local_path()))
                refuse(folder.local_path(), "the source");
        }
    }
}

std::optional<Receipt> read_old_receipt(const sys::Path& root, const Target& target, Platform platform) {
    std::optional<Receipt> old;
    try {
        old = prefix::read_receipt(root);
    } catch (const Error& error) {
        if (target.mode == Mode::add || !target.force || !is_about_a_file(error)) throw;
    }
    if (target.mode == Mode::add && old && old->platform != platform) {
        throw Error(ErrorKind::usage,
                    fmt::format("cannot add {} components to {}, which is a {} toolkit", platform.name,
                                sys::text(root), old->platform.name),
                    fmt::format("pass --host-platform {}, or choose another prefix", old->platform.name));
    }
    return old;
}

/// Throws, or warns, if adding to `old` gives a toolkit whose components do not fit together.
void judge_addition(const Selection& selection, const Receipt& old, const Reporter& reporter) {
    const auto toolkit = choose::after_adding(artifacts_of(old.components), selection.artifacts);
    const auto version = choose::toolkit_version(toolkit, old.cuda);
    // A product that is already there is judged again only if the toolkit's major changes under it.
    choose::require_products_fit(version.number(0) != old.cuda.number(0) ? toolkit : selection.artifacts,
                                 version);
    const auto warning = choose::mixed_majors(toolkit);
    if (warning &&
        std::any_of(selection.artifacts.begin(), selection.artifacts.end(), choose::must_match_major))
        reporter.warn(*warning);
}

/// Adds the component's changed or missing entries to `damaged`, and returns whether mending them takes the
/// archive. A link or folder can be made again from the receipt.
bool find_damage(const InstalledComponent& component, prefix::Disk& disk, bool is_add,
                 std::set<RelativePath>& damaged) {
    bool needs_archive = false;
    for (const auto& file : component.files) {
        if (file.is_foreign) {
            needs_archive =
                needs_archive || !is_add || (is_on_disk(file.entry) && !disk.has_content(file.entry));
            continue;
        }
        const auto listed = disk.listed().find(file.entry.path);
        if (listed == disk.listed().end() || disk.seems_intact(listed->second)) continue;
        damaged.insert(file.entry.path);
        needs_archive = needs_archive || file.entry.is_file();
    }
    return needs_archive;
}

/// Sorts the selection into what the prefix already has and what must be fetched. Also gives the names of the
/// installed components that are to go.
std::pair<change::Plan, std::vector<std::string>> compare(const Selection& selection, const Target& target,
                                                          prefix::Disk& disk, const Reporter& reporter) {
    const bool is_add = target.mode == Mode::add;
    const auto& old = disk.receipt();
    change::Plan plan{.platform = selection.platform,
                      .cuda = is_add && old ? old->cuda : selection.releases.front().version};
    if (is_add && old) judge_addition(selection, *old, reporter);
    const auto exclude = ops::exclusions(selection, target);

    std::map<ComponentId, const InstalledComponent*> others;
    if (old) {
        for (const auto& component : old->components) others[component_id(component.artifact)] = &component;
        for (const auto& entry : old->generated) {
            if (!is_add && !disk.seems_intact(entry)) plan.damaged.insert(entry.path);
        }
    }
    for (const auto& artifact : selection.artifacts) {
        change::PlannedComponent component{.artifact = artifact, .exclude = exclude};
        const layout::Placement placement(selection.platform, artifact, component.exclude);
        if (const auto lost = placement.excluded_defaults(); !lost.empty()) {
            reporter.warn(fmt::format(
                "--exclude leaves out {}, which nvcc links by default, so it will not link programs",
                join(lost, " and ")));
        }
        const auto found = others.extract(component_id(artifact));
        // Damage is looked for even if the archive differs: a file that is the same in both is kept only if
        // it is sound.
        if (found && !find_damage(*found.mapped(), disk, is_add, plan.damaged) &&
            old->platform == selection.platform && found.mapped()->artifact.gives_files_of(artifact) &&
            found.mapped()->exclude == component.exclude && placement.is_followed_by(found.mapped()->files)) {
            component.artifact.contents = found.mapped()->artifact.contents;
            plan.kept.push_back({.artifact = component.artifact,
                                 .exclude = component.exclude,
                                 .files = found.mapped()->files});
        } else {
            plan.to_fetch.push_back(std::move(component));
        }
    }
    std::vector<std::string> removed;
    std::set<ComponentId> staying;
    const bool adds_to_old = is_add && old;
    for (const auto& artifact : adds_to_old
                                    ? choose::after_adding(artifacts_of(old->components), selection.artifacts)
                                    : selection.artifacts)
        staying.insert(component_id(artifact));
    for (const auto& [id, component] : others) {
        if (staying.contains(id)) {
            plan.kept.push_back(*component);
        } else {
            removed.push_back(component->artifact.label());
        }
    }
    return {std::move(plan), std::move(removed)};
}

Outcome outcome_of(const Selection& selection, const Request& request, const sys::Path& root) {
    auto [version, platform, components] = ops::describe(selection);
    return {.version = version,
            .host_platform = platform,
            .prefix = root,
            .cache_key = choose::cache_key(selection, ops::is_locked(request)),
            .components = std::move(components)};
}

}  // namespace

std::vector<std::string> ops::exclusions(const Selection& selection, const Target& target) {
    std::set<std::string> tidy;
    for (const auto& patterns : {selection.exclude, target.exclude}) {
        for (const auto& pattern : patterns) tidy.insert(tidy_glob(pattern));
    }
    return {tidy.begin(), tidy.end()};
}

bool ops::is_in_project(const sys::Path& root, const Request& request) {
    return !request.project.empty() &&
           sys::lies_in(root, std::filesystem::absolute(request.project).parent_path());
}

Outcome ops::install_in(const sys::Path& root, const Request& request, const Target& target, Session& session,
                        const Selection* chosen) {
    const auto& reporter = session.reporter();
    const auto platform = ops::platform_of(request.host_platform);
    const bool is_add = target.mode == Mode::add;
    const change::ForeignPolicy policy{.action = is_add ? (target.force ? Action::overwrite : Action::keep)
                                                        : (target.force ? Action::remove : Action::refuse),
                                       .protection = prefix::why_protected(root, target.home)};
    if (is_add && !sys::status(root).exists()) {
        throw Error(ErrorKind::failure, fmt::format("cannot add to {}: it does not exist", sys::text(root)),
                    "install a toolkit there first, with --mode replace");
    }
    if (!is_add && !policy.protection) refuse_inputs_inside(root, request, session, target.force);
    const auto select = [&](const Receipt* onto) {
        return ops::select_one(session, request, {.onto = onto, .may_store = !target.dry_run});
    };
    // What is added depends on the receipt, so that has to wait for the lock.
    auto selection = chosen != nullptr ? *chosen : is_add ? Selection() : select(nullptr);
    std::optional<prefix::Prefix> locked;
    if (!target.dry_run) locked.emplace(root, reporter, target.force);
    prefix::Disk disk(root, read_old_receipt(root, target, platform), reporter);
    if (is_add) selection = select(disk.receipt() ? &*disk.receipt() : nullptr);
    // In a dry run an unfinished change stays so, and its half-moved files would pass for someone else's.
    if (locked || !prefix::warn_if_unfinished(root, reporter)) change::refuse_foreign_files(disk, policy);
    auto [plan, removed] = compare(selection, target, disk, reporter);
    plan.hides_from_git = is_in_project(root, request);
    const auto old_release = disk.receipt() ? disk.receipt()->cuda : plan.cuda;
    auto change = change::change_prefix(session, plan, policy, locked ? &*locked : nullptr, disk);

    if (locked && old_release != plan.cuda) {
        reporter.note(fmt::format(
            "the toolkit was CUDA {}; CMake remembers that, so configure again with `cmake --fresh`",
            old_release.label()));
    }

    auto outcome = outcome_of(selection, request, root);
    outcome.removed = removed;
    outcome.changed = change.was_needed;
    outcome.components.clear();
    for (const auto& artifact : selection.artifacts) {
        const auto status = change.statuses.find(artifact.label());
        if (status != change.statuses.end())
            outcome.components.emplace_back(ops::describe(artifact)).status = status->second;
    }
    return outcome;
}

Outcome install(const Request& request, const Target& target, const Settings& settings,
                const Observer& observer) {
    if (target.prefix.empty())
        throw Error(ErrorKind::usage, "the prefix is empty", "name a folder with --prefix");
    return ops::in_session(settings, observer, [&](Session& session) {
        return ops::install_in(sys::real_path(target.prefix), request, target, session);
    });
}

Outcome resolve(const Request& request, const Target& target, const Settings& settings,
                const Observer& observer) {
    return ops::in_session(settings, observer, [&](Session& session) {
        const auto root = sys::real_path(target.prefix);
        const auto onto = target.mode == Mode::add ? prefix::read_receipt(root) : std::nullopt;
        return outcome_of(ops::select_one(session, request, {.onto = onto ? &*onto : nullptr}), request,
                          root);
    });
}

}  // namespace minictk
