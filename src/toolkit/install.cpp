#include <algorithm>

#include "fetch/cache/toolkits.hpp"
#include "install/change/change.hpp"
#include "install/layout/placement.hpp"
#include "project/lockfile/lockfile.hpp"
#include "resolve/compatibility.hpp"
#include "resolve/components.hpp"
#include "spec/names.hpp"
#include "toolkit/api.hpp"

namespace minictk {
namespace {

using Action = change::ForeignPolicy::Action;

/// Throws if replacing the prefix would delete something that the run was given to read.
void refuse_inputs_inside(const sys::Path& root, const Intent& intent, Session& session) {
    const auto& settings = session.settings();
    const auto refuse = [&](const sys::Path& path, std::string_view what,
                            const Hint& hint = "move it out of the prefix") {
        if (path.empty() || !sys::lies_in(path, root)) return;
        throw bad_usage(fmt::format("{} {} lies inside the prefix {}, which is to be replaced", what,
                                    sys::text(path), sys::text(root)),
                        hint | hint::set("choose another {}", "--prefix"));
    };
    refuse(settings.cache_dir, "the cache",
           hint::set("choose another {}", "--cache-dir") | hint::set("use {}", "--no-cache"));
    if (!intent.target.force) return;  // without --force, the other inputs are refused as foreign files
    refuse(intent.request.lock, "the lock file");
    refuse(intent.request.project, "the project's file");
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

std::optional<Receipt> read_old_receipt(const sys::Path& root, const api::Destination& destination,
                                        Platform platform) {
    std::optional<Receipt> old;
    try {
        old = prefix::read_receipt(root);
    } catch (const Error& error) {
        if (destination.mode == Mode::add || !destination.force || !is_about_a_file(error)) throw;
    }
    if (destination.mode == Mode::add && old && old->platform != platform) {
        throw bad_usage(fmt::format("cannot add {} components to {}, which is a {} toolkit", platform.name,
                                    sys::text(root), old->platform.name),
                        hint::set("use {}", "--host-platform", std::string(old->platform.name)) |
                            hint::set("choose another {}", "--prefix"));
    }
    return old;
}

Selection selection_for(const Intent& intent, const LockFile& lock_file, const Receipt* onto) {
    auto selection = lock_file.selection(choose::platform_or_own(intent.request.host_platform));
    if (onto != nullptr)
        selection.artifacts = choose::additions_to(artifacts_of(onto->components), selection.artifacts);
    return selection;
}

/// Throws, or warns, if the toolkit's components will not fit together or not link.
void judge(const change::Goal& goal, const Receipt* onto, const Reporter& reporter) {
    std::vector<Artifact> added;
    for (const auto& [artifact, exclude] : goal.components) {
        added.push_back(artifact);
        if (const auto lost = layout::Placement(goal.platform, artifact, exclude).excluded_defaults();
            !lost.empty())
            reporter.warn(fmt::format(
                "an exclusion leaves out {}, which nvcc links by default, so it will not link programs",
                join(lost, " and ")));
    }
    if (onto == nullptr) return;
    const auto toolkit = choose::after_adding(artifacts_of(onto->components), added);
    const auto version = choose::toolkit_version(toolkit, onto->cuda);
    // A product that is already there is judged again only if the toolkit's major changes under it.
    choose::require_products_fit(version.number(0) != onto->cuda.number(0) ? toolkit : added, version);
    const auto warning = choose::mixed_majors(toolkit);
    if (warning && std::ranges::any_of(added, choose::must_match_major)) reporter.warn(*warning);
}

Outcome outcome_of(const Intent& intent, const Selection& selection, const sys::Path& root) {
    auto [version, platform, components] = api::describe(selection);
    return {.version = version,
            .host_platform = platform,
            .prefix = root,
            .cache_key =
                choose::cache_key(selection, !intent.request.lock.empty() || !intent.request.project.empty()),
            .components = std::move(components)};
}

}  // namespace

LockFile api::lock_file_for(Session& session, const Intent& intent, const Receipt* onto) {
    const auto platform = choose::platform_or_own(intent.request.host_platform);
    auto as_locked = intent;
    // A lock file for building can be narrowed to the files for running, but not for the project's own
    // toolkit.
    const bool narrows =
        lowercase(intent.request.files) == "runtime" &&
        (intent.request.project.empty() ? !intent.request.lock.empty() : intent.where == Origin::given);
    if (narrows) as_locked.request.files.clear();
    auto lock_file = lockfile::obtain(session, as_locked, {.platforms = {platform}, .onto = onto}).lock_file;
    if (auto& artifacts = lock_file.artifacts.at(platform.name);
        narrows && (artifacts = choose::for_running(artifacts)).empty())
        throw bad_usage("nothing to install: no running program uses the locked components",
                        hint::change("leave out {}", "--files"));
    warn_of_misfits(session, lock_file);
    return lock_file;
}

change::Goal api::goal_of(const Intent& intent, const LockFile& lock_file, const Receipt* onto) {
    const auto selection = selection_for(intent, lock_file, onto);
    change::Goal goal{
        .scope = intent.target.mode == Mode::add ? change::Goal::Scope::add : change::Goal::Scope::replace,
        .platform = selection.platform,
        .cuda = onto != nullptr ? onto->cuda : selection.releases.front().version,
        .targets = onto != nullptr ? onto->targets() : std::vector<Platform>(),
        .hides_from_git =
            intent.project && sys::lies_in(intent.target.prefix, intent.project->file.parent_path())};
    goal.targets.insert(goal.targets.end(), selection.targets.begin(), selection.targets.end());
    auto patterns = lock_file.exclude;
    patterns.insert(patterns.end(), intent.target.exclude.begin(), intent.target.exclude.end());
    patterns = choose::exclusions(patterns);
    for (auto artifact : selection.artifacts) {
        if (intent.request.relock == Relock::never) artifact.optional_for.clear();
        goal.components.push_back({std::move(artifact), patterns});
    }
    return goal;
}

void api::follow_release(Intent& intent, const LockFile& lock_file) {
    if (intent.what != Origin::project) return;
    const auto folder =
        cache::toolkit_beside(intent.target.prefix, intent.project->file, lock_file.releases.front().version);
    if (!folder) return;
    intent.target.prefix = *folder;
    intent.target.force = true;  // nothing in it is anyone else's
}

Outcome api::install_in(Session& session, const Intent& intent, const LockFile* resolved, IfInUse if_in_use) {
    const auto& reporter = session.reporter();
    const Destination& destination = intent.target;
    const auto root = sys::real_path(destination.prefix);
    const bool is_add = destination.mode == Mode::add;
    const change::ForeignPolicy policy{.action = is_add
                                                     ? (destination.force ? Action::overwrite : Action::keep)
                                                     : (destination.force ? Action::remove : Action::refuse),
                                       .protection = prefix::why_protected(root, destination.home)};
    if (is_add && !sys::status(root).exists()) {
        throw failed(fmt::format("cannot add to {}: it does not exist", sys::text(root)),
                     hint::set("install a toolkit there first, with {}", "--mode", "replace"));
    }
    if (!is_add && !policy.protection) refuse_inputs_inside(root, intent, session);
    session.is_dry_run = destination.dry_run;
    // Outside a project, what is added depends on the receipt, so it is resolved once the prefix is locked.
    const bool needs_receipt = is_add && intent.request.project.empty();
    auto lock_file = resolved != nullptr ? *resolved
                     : needs_receipt     ? LockFile()
                                         : lock_file_for(session, intent);
    const auto prune_guard = destination.dry_run ? std::nullopt : cache::use_toolkit(root, reporter);
    std::optional<prefix::Prefix> locked;
    if (!destination.dry_run) locked.emplace(root, reporter, destination.force);
    prefix::Disk disk(
        root, read_old_receipt(root, destination, choose::platform_or_own(intent.request.host_platform)),
        reporter);
    const auto* onto = is_add && disk.receipt() ? &*disk.receipt() : nullptr;
    if (needs_receipt) lock_file = lock_file_for(session, intent, onto);
    // In a dry run an unfinished change stays so, and its half-moved files would pass for someone else's.
    if (locked || !prefix::warn_if_unfinished(root, reporter)) change::refuse_foreign_files(disk, policy);

    const auto goal = goal_of(intent, lock_file, onto);
    std::optional<sys::FileLock> no_command;
    if (if_in_use == IfInUse::refuse && disk.receipt() && !change::meets(*disk.receipt(), goal))
        no_command = prefix::require_no_command(root);
    judge(goal, onto, reporter);
    const auto plan = change::make_plan(goal, disk.receipt(), change::look_for_damage(goal, disk));
    const auto change = change::change_prefix(session, plan, policy, locked ? &*locked : nullptr, disk);
    if (locked && disk.receipt() && disk.receipt()->cuda != goal.cuda) {
        reporter.note(fmt::format(
            "the toolkit was CUDA {}; CMake remembers that, so configure again with `cmake --fresh`",
            disk.receipt()->cuda.label()));
    }

    const auto selection = selection_for(intent, lock_file, onto);
    auto outcome = outcome_of(intent, selection, root);
    outcome.removed = plan.removed;
    outcome.changed = change.was_needed;
    outcome.components.clear();
    for (const auto& artifact : selection.artifacts) {
        if (const auto status = change.statuses.find(artifact.label()); status != change.statuses.end()) {
            outcome.components.emplace_back(describe(artifact)).status = status->second;
        } else {
            outcome.skipped.push_back(artifact.label());
        }
    }
    return outcome;
}

Outcome install(const Request& request, const Target& target, const Settings& settings,
                const Observer& observer) {
    return api::with_intent({Given::Purpose::install, request, target, settings}, observer,
                            [](Session& session, Intent& intent) {
                                if (intent.what != Origin::project || !intent.project->shared)
                                    return api::install_in(session, intent);
                                session.is_dry_run = intent.target.dry_run;
                                const auto lock_file = api::lock_file_for(session, intent);
                                api::follow_release(intent, lock_file);
                                return api::install_in(session, intent, &lock_file);
                            });
}

Outcome add_components(const Request& request, const Target& target, const Settings& settings,
                       const Observer& observer) {
    const auto receipt = prefix::peek_receipt(sys::real_path(target.prefix), Reporter(observer));
    Given given{.request = {.version = receipt.cuda.label(),
                            .components = request.components,
                            .with = request.with,
                            .host_platform = std::string(receipt.platform.name)},
                .target = target,
                .settings = settings};
    given.target.mode = Mode::add;
    for (const auto platform : receipt.targets()) given.request.target_platforms.emplace_back(platform.name);
    // What is added gets the installed components' file set, or all files if those differ, and the exclusions
    // that they all share.
    auto patterns =
        receipt.components.empty() ? std::vector<std::string>() : receipt.components.front().exclude;
    for (const auto& component : receipt.components) {
        const auto& [artifact, exclude, files] = component;
        auto& file_set = given.request.files;
        file_set =
            file_set.empty() || file_set == name_of(artifact.file_set) ? name_of(artifact.file_set) : "all";
        std::erase_if(patterns,
                      [&](const std::string& pattern) { return !is_among(pattern, component.exclude); });
        if (artifact.release.product == cuda_product && artifact.release.version == receipt.cuda &&
            settings.manifest_sha256.empty() && settings.pins.empty())
            given.settings.manifest_sha256 = artifact.release.manifest.hex();
    }
    given.target.exclude.insert(given.target.exclude.end(), patterns.begin(), patterns.end());
    return install(given.request, given.target, given.settings, observer);
}

Outcome resolve(const Request& request, const Target& target, const Settings& settings,
                const Observer& observer) {
    return api::with_intent(
        {Given::Purpose::install, request, target, settings}, observer, [](Session& session, Intent& intent) {
            const auto receipt = intent.target.mode == Mode::add
                                     ? prefix::read_receipt(sys::real_path(intent.target.prefix))
                                     : std::nullopt;
            const auto* onto = receipt ? &*receipt : nullptr;
            const auto lock_file = api::lock_file_for(session, intent, onto);
            api::follow_release(intent, lock_file);
            return outcome_of(intent, selection_for(intent, lock_file, onto),
                              sys::real_path(intent.target.prefix));
        });
}

}  // namespace minictk
