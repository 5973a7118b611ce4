#include "ops/change.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "layout/generated.hpp"
#include "layout/merge.hpp"
#include "model/text.hpp"
#include "ops/staging.hpp"

namespace minictk::ops {
namespace {

bool is_evicted(const prefix::Stranger& stranger, const Change& change) {
    return change.evicts_strangers && !change.is_protected && stranger.name != "lost+found" &&
           (change.may_overwrite || !stranger.holds_files);
}

bool has_links(Platform platform) {
    return !platform.is_windows() && !sys::on_windows;
}

/// The strangers that must outlast the change.
std::vector<std::string> staying(const Change& change, const prefix::Disk& disk) {
    std::vector<std::string> names;
    for (const auto& stranger : disk.strangers()) {
        if (!is_evicted(stranger, change)) names.push_back(stranger.name);
    }
    return names;
}

bool may_swap(const Change& change, const prefix::Disk& disk) {
    if (change.is_protected || !staying(change, disk).empty() || !sys::mounts_below(disk.root()).empty())
        return false;
    // On an overlay, linking a kept file into the new tree can copy it into the top layer.
    const bool keeps_files = change.to_fetch.size() < change.next.components.size();
    return !keeps_files || !sys::links_may_copy(disk.root());
}

/// An archive unpacks to at least its own size, which is all that is known beforehand.
void require_space(const std::vector<InstalledComponent*>& components, const sys::Path& stage,
                   const sys::Path& root) {
    std::uint64_t needed = 0;
    for (const auto* component : components)
        needed += component->exclude.empty() ? component->artifact.size : 0;
    const auto free = sys::free_space(stage).value_or(needed);
    if (free >= needed) return;
    throw Error(ErrorKind::failure,
                fmt::format("not enough disk space for {}: it needs more than {}, and {} is free",
                            sys::text(root), human_size(needed), human_size(free)),
                "free some disk space, choose another --prefix, or install fewer components");
}

void merge(Change& change, prefix::Disk& disk, const Reporter& reporter) {
    layout::MergeRules rules{!has_links(change.next.platform)};
    if (!change.evicts_strangers)
        rules.existing_link = [&](const RelativePath& path) { return disk.foreign_link(path); };
    for (auto& warning : layout::merge(change.next, rules)) {
        const auto is_new = [&](const std::string& name) { return change.to_fetch.contains(name); };
        if (std::any_of(warning.components.begin(), warning.components.end(), is_new))
            reporter.warn(std::move(warning.text));
    }
}

void generate(Change& change, prefix::Disk& disk, prefix::Stage& stage) {
    layout::GenerateRules rules{has_links(change.next.platform)};
    if (!change.evicts_strangers) {
        const auto license = disk.listed().find(RelativePath("LICENSE"));
        if (license != disk.listed().end()) rules.current_license = license->second.sha256;
        rules.is_taken = [&](const RelativePath& path) {
            return !disk.is_listed(path.str()) && disk.status(path).exists();
        };
    }
    const auto text = layout::generate(change.next, rules);
    for (const auto& entry : change.next.generated) {
        if (entry.path.str() == "version.json") stage.add(text, entry);
    }
}

/// This follows the commit, since nothing that is deleted could be put back if the commit failed.
void evict(const Change& change, const sys::Path& root, const Reporter& reporter) {
    const auto mounts = sys::mounts_below(root);
    for (const auto& stranger : prefix::Disk(root, change.next.tree()).strangers()) {
        if (!is_evicted(stranger, change)) continue;
        const auto is_inside = [&](const std::string& mount) {
            return (mount + '/').starts_with(stranger.name + '/');
        };
        if (std::any_of(mounts.begin(), mounts.end(), is_inside)) {
            reporter.warn(fmt::format("not deleting {}: something is mounted there", stranger.name));
            continue;
        }
        reporter.step("deleting " + stranger.name);
        if (!sys::remove_tree(root / sys::native(stranger.name)))
            reporter.warn("could not delete " + stranger.name);
    }
}

}  // namespace

bool is_needed(const Change& change, const std::optional<Receipt>& old,
               const std::vector<prefix::Stranger>& strangers) {
    const auto goes = [&](const prefix::Stranger& stranger) { return is_evicted(stranger, change); };
    if (!old || !change.to_fetch.empty() || !change.damaged.empty() ||
        std::any_of(strangers.begin(), strangers.end(), goes))
        return true;
    auto next = change.next;
    next.generated = old->generated;
    // An add may have kept a root licence that a fresh install would not choose.
    if (change.evicts_strangers) layout::generate(next, {has_links(next.platform)});
    return next != *old;
}

std::map<std::string, Component::Status> apply(Session& session, Change change, prefix::Prefix& prefix,
                                               const prefix::Disk& before) {
    const auto& reporter = session.reporter();
    auto& stage = prefix.begin(may_swap(change, before));
    std::vector<InstalledComponent*> fetched;
    for (auto& component : change.next.components) {
        if (change.to_fetch.contains(component.artifact.name)) fetched.push_back(&component);
    }
    require_space(fetched, stage.folder(), before.root());
    const auto origins = stage_components(session, change.next.platform, fetched, stage);
    std::map<std::string, Component::Status> statuses;
    for (std::size_t i = 0; i < fetched.size(); ++i) statuses[fetched[i]->artifact.name] = origins[i];

    // Fetching can take minutes, so the prefix is looked at afresh.
    prefix::Disk disk(before.root(), before.listed());
    if (const auto arrived = prefix.commits_whole() ? staying(change, disk) : std::vector<std::string>();
        !arrived.empty()) {
        throw Error(ErrorKind::failure,
                    fmt::format("files that minictk did not install arrived in {} meanwhile: {}",
                                sys::text(disk.root()), join_some(arrived)),
                    "nothing was changed; run again");
    }
    merge(change, disk, reporter);
    generate(change, disk, stage);
    const auto plan = prefix::make_plan(disk, change.next.tree(), change.damaged, reporter);
    if (!plan.overwrites.empty() && !change.may_overwrite) {
        throw Error(ErrorKind::failure,
                    fmt::format("this would overwrite files in {} that minictk did not install: {}",
                                sys::text(disk.root()), join_some(plan.overwrites)),
                    "move them away, or install with --force; --no-deps or --exclude may spare them");
    }
    prefix.commit(plan, change.next, disk);
    if (!prefix.commits_whole() && change.evicts_strangers) evict(change, disk.root(), reporter);
    return statuses;
}

}  // namespace minictk::ops
