#include <algorithm>

#include "fetch/cache/store.hpp"
#include "install/change/retire.hpp"
#include "install/layout/placement.hpp"
#include "resolve/compatibility.hpp"
#include "spec/names.hpp"
#include "toolkit/builds/builds.hpp"
#include "toolkit/toolkit.hpp"

namespace minictk::toolkit {
namespace {

using Action = change::ForeignPolicy::Action;
using change::Standing;

/// Throws if replacing the prefix would delete something that the run was given to read.
void refuse_inputs_inside(const sys::Path& root, Job& job) {
    const auto& settings = job.settings;
    const auto refuse = [&](const sys::Path& path, std::string_view what,
                            const Hint& hint = "move it out of the prefix") {
        if (path.empty() || !sys::lies_in(path, root)) return;
        throw bad_usage(fmt::format("{} {} is inside the prefix {}, which is to be replaced", what,
                                    sys::text(path), sys::text(root)),
                        hint | hint::set("choose another {}", "--prefix"));
    };
    refuse(settings.cache_dir, "the cache",
           hint::set("choose another {}", "--cache-dir") | hint::set("use {}", "--no-cache"));
    if (!job.target.force) return;  // without --force, the other inputs are refused as foreign files
    refuse(job.request.lock, "the lock file");
    if (job.project) refuse(job.project->file, "the project's file");
    refuse(settings.pins, "the pins file");
    refuse(settings.ca_bundle, "the CA bundle");
    std::vector<std::string> products{std::string(cuda_product)};
    for (const auto& [name, product] : catalog().products) products.push_back(name);
    for (const auto& product : products) {
        for (const auto& folder : job.session().fetcher().sources().folders(product)) {
            if (folder.is_local() && sys::is_present(folder.local_path()))
                refuse(folder.local_path(), "the source");
        }
    }
}

/// Reads the prefix's receipt. With `may_be_lost`, a receipt that cannot be read counts as missing.
std::optional<Receipt> read_receipt(const sys::Path& root, bool may_be_lost) try {
    return prefix::read_receipt(root);
} catch (const Error& error) {
    if (!may_be_lost || !is_about_a_file(error)) throw;
    return std::nullopt;
}

void require_same_platform(const Receipt& onto, Platform platform, const sys::Path& root) {
    if (onto.platform == platform) return;
    throw bad_usage(fmt::format("cannot add {} components to {}, which is a {} toolkit", platform.name,
                                sys::text(root), onto.platform.name),
                    hint::set("use {}", "--host-platform", std::string(onto.platform.name)) |
                        hint::set("choose another {}", "--prefix"));
}

/// Returns what the location should contain afterwards. In add mode, `onto` is its current receipt.
change::Goal goal_of(const Job& job, const Location& location, const LockFile& lock_file, Selection selection,
                     const Receipt* onto = nullptr) {
    change::Goal goal{
        .scope = job.target.mode == Mode::add ? change::Goal::Scope::add : change::Goal::Scope::replace,
        .platform = selection.platform,
        .cuda = onto != nullptr ? onto->cuda : selection.releases.front().version,
        .targets = onto != nullptr ? onto->targets() : std::vector<Platform>(),
        .hides_from_git = location.lies_in_project(),
        .has_release_header = location.kind != Location::Kind::named,
        .dates_new_files = location.kind == Location::Kind::own_copy,
        .store = location.store()};
    goal.targets.insert(goal.targets.end(), selection.targets.begin(), selection.targets.end());
    auto patterns = lock_file.exclude;
    patterns.insert(patterns.end(), job.target.exclude.begin(), job.target.exclude.end());
    patterns = spec::exclusions(patterns);
    for (auto& artifact : selection.artifacts) {
        if (job.request.relock == Relock::never) artifact.optional_for.clear();  // --locked means all of it
        goal.components.push_back({std::move(artifact), patterns});
    }
    return goal;
}

/// Throws, or warns, if the toolkit's components will not fit together or nvcc will not be able to link.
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
    const auto toolkit = resolve::after_adding(artifacts_of(onto->components), added);
    const auto version = resolve::toolkit_version(toolkit, onto->cuda);
    // An installed product is checked again only if the toolkit's major version changes.
    resolve::require_products_fit(version.number(0) != onto->cuda.number(0) ? toolkit : added, version);
    const auto warning = resolve::mixed_majors(toolkit);
    if (warning && std::ranges::any_of(added, resolve::must_match_major)) reporter.warn(*warning);
}

void hold(OpenToolkit& toolkit, std::optional<sys::FileLock> lease) {
    if (lease) toolkit.leases.push_back(std::move(*lease));
}

/// Compares a toolkit with its goal, by its files' sizes and times. Fills `toolkit` with the receipt and the
/// leases, unless the result is `Standing::differs`.
Standing try_using(const Location& location, const change::Goal& goal, const Reporter& reporter,
                   OpenToolkit& toolkit) {
    const auto& root = location.folder;
    if (!sys::is_present(root / state_folder)) return Standing::differs;
    auto kept = location.keep_from_pruning(reporter);
    // This lock keeps other runs from changing the toolkit before the lease is taken. Locking the prefix for
    // a change also finishes or clears away what a killed run left.
    const auto reading = prefix::lock_for_reading(root, reporter);
    std::optional<prefix::Prefix> locked;
    if (!reading) locked.emplace(root, reporter, location.is_in_cache());
    prefix::Disk disk(root, read_receipt(root, location.is_in_cache()), reporter);
    const auto plan = change::make_plan(goal, disk.receipt(), change::look_for_damage(goal, disk));
    const auto standing = change::standing(plan, disk);
    if (!plan.damaged.empty() && plan.removed.empty())
        reporter.warn(fmt::format("repairing {}, where a file is changed or missing", sys::text(root)));
    if (standing == Standing::differs) return standing;
    for (const auto& component : goal.components) {
        if (location.is_in_cache()) cache::Store(location.cache, reporter).mark_as_used(component.artifact);
    }
    toolkit = {.folder = root, .receipt = std::move(disk).take_receipt()};
    hold(toolkit, std::move(kept));
    hold(toolkit, prefix::lock_for_running(root, reporter));
    return standing;
}

}  // namespace

Synced sync(Job& job, std::optional<LockFile> resolved) {
    auto& session = job.session();
    const auto& reporter = job.reporter;
    const auto& target = job.target;
    const bool is_add = target.mode == Mode::add;
    if (!is_add && !job.location.is_in_cache() && !prefix::why_protected(job.location.folder, target.home))
        refuse_inputs_inside(job.location.folder, job);
    // Outside a project, what is added depends on the receipt, so it is resolved once the prefix is locked.
    if (!resolved && (!is_add || job.basis == Job::Basis::project)) resolved = lock_file_for(job);
    const auto location = resolved ? job.location.holding(*resolved) : locate(job);
    const auto& root = location.folder;
    if (resolved) require_free_to_switch(job);
    revive(job, location);
    change::ForeignPolicy policy{.action = is_add ? (target.force ? Action::overwrite : Action::keep)
                                                  : (target.force ? Action::remove : Action::refuse),
                                 .protection = prefix::why_protected(root, target.home)};
    if (is_add && !sys::status(root).exists()) {
        throw failed(fmt::format("cannot add to {}: it does not exist", sys::text(root)),
                     hint::set("install a toolkit there first, with {}", "--mode", "replace"));
    }

    Synced synced{.toolkit = {.folder = root}};
    const bool may_start_afresh = target.force || location.is_in_cache();
    std::optional<prefix::Prefix> locked;
    if (!target.dry_run) {
        hold(synced.toolkit, location.keep_from_pruning(reporter));
        locked.emplace(root, reporter, may_start_afresh);
    }
    prefix::Disk disk(root, read_receipt(root, may_start_afresh && !is_add), reporter);
    if (location.is_in_cache() && !is_add && !disk.receipt() && !disk.foreign_files().empty()) {
        reporter.warn(
            fmt::format("deleting everything in {} and installing the toolkit again: its receipt is lost",
                        sys::text(root)));
        policy.action = Action::remove;
    }
    const auto* onto = is_add && disk.receipt() ? &*disk.receipt() : nullptr;
    if (onto != nullptr) require_same_platform(*onto, job.platform(), root);
    if (!resolved) resolved = lock_file_for(job, onto);
    // A dry run does not finish an interrupted change, whose half-moved files would look like foreign files.
    if (locked || !prefix::warn_if_unfinished(root, reporter)) change::refuse_foreign_files(disk, policy);

    synced.selection = selection_for(job, *resolved, onto);
    const auto goal = goal_of(job, location, *resolved, synced.selection, onto);
    judge(goal, onto, reporter);
    const auto plan = change::make_plan(goal, disk.receipt(), change::look_for_damage(goal, disk));
    if (!plan.to_fetch.empty()) lockfile::judge_manifests(session, *resolved);
    std::optional<sys::FileLock> no_command;
    if (job.yields_to_commands && disk.receipt() && change::takes_away(plan, *disk.receipt()))
        no_command = prefix::require_no_command(
            root, job.project_file ? Hint() : hint::run("go ahead with {}", "install"));
    auto change = change::change_prefix(session, plan, policy, locked ? &*locked : nullptr, disk);
    if (locked && (!disk.receipt() || disk.receipt()->cuda != goal.cuda)) {
        if (disk.receipt()) reporter.note(change::moved_note(disk.receipt()->cuda, goal.cuda));
        if (location.kind == Location::Kind::own_copy) outdate_old_builds(job, location);
    }
    no_command.reset();
    switch_to(job, location, goal.cuda);
    if (job.yields_to_commands) hold(synced.toolkit, prefix::lock_for_running(root, reporter));
    synced.toolkit.receipt = change.receipt ? std::move(*change.receipt) : disk.receipt().value_or(Receipt());
    synced.statuses = std::move(change.statuses);
    synced.removed = plan.removed;
    synced.has_changed = change.was_needed;
    return synced;
}

OpenToolkit use_toolkit(Job& job) {
    if (job.basis == Job::Basis::nothing) {
        auto toolkit = open(job);
        hold(toolkit, prefix::lock_for_running(toolkit.folder, job.reporter));
        return toolkit;
    }
    auto lock_file = lock_file_for(job);
    const auto location = job.location.already_holding(lock_file);
    const auto release = lock_file.cuda();
    // A program that only runs does not need a release that can build for its GPU.
    if (const auto* needs = job.facts.needs(); !job.is_for_running && (needs == nullptr || needs->python))
        job.gpus_for(release);
    require_free_to_switch(job);
    revive(job, location);
    OpenToolkit toolkit;
    const auto standing = try_using(
        location, goal_of(job, location, lock_file, selection_for(job, lock_file)), job.reporter, toolkit);
    if (standing != Standing::differs) switch_to(job, location, release);
    if (standing == Standing::current) return toolkit;
    // A toolkit that lacks only extras still works, so fetching them is not retried, and a failure does not
    // stop the command.
    if (standing == Standing::lacks_extras) job.session().stop_retrying();
    try {
        auto synced = sync(job, std::move(lock_file));
        if (!synced.removed.empty()) job.reporter.note("removed " + join(synced.removed, ", "));
        return std::move(synced.toolkit);
    } catch (const Error& error) {
        if (standing == Standing::differs || error.cause() == ErrorCause::cancelled) throw;
        job.reporter.warn(
            fmt::format("continuing without bringing the toolkit up to date: {}", error.what()));
        return toolkit;
    }
}

std::string difference_from_project(Job& job, const OpenToolkit& toolkit) try {
    if (!job.location.is_projects()) return {};
    const auto& receipt = toolkit.receipt;
    const auto file = sys::text(job.project->file);
    if (const auto flaws = lockfile::following(job.session(), job.project_to_lock(), {receipt.platform}, {})
                               .flaws(job.stored_entries());
        !flaws.empty())
        return fmt::format("{} does not match {}: {}", sys::text(job.project->lock_file()), file,
                           join_some(flaws));
    const auto& lock_file = job.stored_entry();
    const auto plan = change::make_plan(
        goal_of(job, job.location, lock_file, lock_file.selection(receipt.platform)), receipt);
    if (plan.goal.cuda != receipt.cuda)
        return fmt::format("the toolkit is CUDA {}, but {} means {}", receipt.cuda.label(), file,
                           plan.goal.cuda.label());
    auto labels = plan.removed;
    for (const auto& [artifact, exclude] : plan.to_fetch) labels.push_back(artifact.label());
    return labels.empty() ? "" : fmt::format("the toolkit differs from {} in {}", file, join_some(labels));
} catch (const Error& error) {
    return error.what();
}

}  // namespace minictk::toolkit
