#include "ops/manage.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "choose/compatibility.hpp"
#include "choose/names.hpp"
#include "formats/catalog.hpp"
#include "ops/change.hpp"
#include "text/text.hpp"
#include "work/workers.hpp"

namespace minictk::ops {
namespace {

/// Whether the entry is among the files of others that a component relies on.
bool relies_on(const PlacedEntry& file) {
    return file.is_foreign && is_on_disk(file.entry);
}

Verification check_all(Session& session, prefix::Disk& disk) {
    auto& reporter = session.reporter();
    auto expected = disk.listed();
    for (const auto& component : disk.receipt()->components) {
        for (const auto& file : component.files) {
            // Their mode is their owner's business.
            if (relies_on(file))
                expected.emplace(file.entry.path, file.entry).first->second.executable = false;
        }
    }
    std::vector<Problem> problems;
    std::vector<const Entry*> to_hash;
    for (const auto& [path, entry] : expected) {
        const auto found = disk.status(path);
        if (entry.is_file() && found.is_file() && found.size == entry.size &&
            (found.executable || !entry.executable)) {
            to_hash.push_back(&entry);
        } else if (entry.is_file() || !disk.has_content(entry)) {
            problems.push_back({.path = path, .is_missing = !found.exists()});
        }
    }
    std::sort(to_hash.begin(), to_hash.end(), [](auto* a, auto* b) { return a->size > b->size; });
    std::mutex mutex;
    const auto check = [&](std::size_t i) {
        if (prefix::hash_file(sys::below(disk.root(), to_hash[i]->path), reporter) == to_hash[i]->sha256)
            return;
        const std::lock_guard guard(mutex);
        problems.push_back({.path = to_hash[i]->path});
    };
    run_numbered(to_hash.size(), session.budget().jobs, check, [&] { reporter.abort(); });
    std::sort(problems.begin(), problems.end(),
              [](const Problem& a, const Problem& b) { return a.path < b.path; });
    for (auto& problem : problems) problem.is_foreign = !disk.listed().contains(problem.path);
    return {.checked = expected.size(), .problems = std::move(problems)};
}

/// Throws unless minictk has been at work in the folder. A killed first install may have left no receipt yet.
const sys::Path& require_state(const sys::Path& root) {
    if (!sys::status(root / state_folder).exists()) require_receipt(root);
    return root;
}

/// Deletes the files that nothing wanted has, ahead of the change that removes them, and returns whether
/// there were any. That frees the room for a new receipt. Edited ones wait, so that the change names them.
bool delete_outgoing_files(const Wanted& wanted, prefix::Disk& disk) {
    std::set<Digest> needed;
    for (const auto& [path, entry] : tree_of(wanted.kept)) needed.insert(entry.sha256);
    bool has_deleted = false;
    for (const auto& [path, entry] : tree_of(disk.receipt()->components)) {
        if (entry.is_file() && !needed.contains(entry.sha256) && !disk.touches_mount(path.str()) &&
            disk.seems_intact(entry))
            has_deleted = !sys::try_remove_file(sys::below(disk.root(), path)) || has_deleted;
    }
    disk.look_again();
    return has_deleted;
}

}  // namespace

Receipt require_receipt(const sys::Path& root) {
    if (auto receipt = prefix::read_receipt(root)) return std::move(*receipt);
    throw Error(ErrorKind::failure,
                fmt::format("{} {}", sys::text(root),
                            sys::status(root).exists() ? "has no minictk receipt" : "does not exist"),
                "name a toolkit with --prefix, or make one with `minictk install`");
}

Receipt peek_receipt(const sys::Path& root, const Observer& observer) {
    prefix::warn_if_unfinished(root, Reporter(observer));
    return require_receipt(root);
}

Verification verify(Session& session, const sys::Path& root, const sys::Path& home, bool repair) {
    const auto& reporter = session.reporter();
    const auto reading = repair ? std::nullopt : prefix::lock_for_reading(root, reporter);
    std::optional<prefix::Prefix> locked;
    if (!reading) locked.emplace(require_state(root), reporter);
    prefix::Disk disk(root, require_receipt(root), reporter);
    auto result = check_all(session, disk);
    if (!repair || result.problems.empty()) return result;

    const auto& receipt = *disk.receipt();
    Wanted wanted{.platform = receipt.platform, .cuda = receipt.cuda};
    for (const auto& problem : result.problems) wanted.damaged.insert(problem.path);
    for (const auto& component : receipt.components) {
        const auto needs_archive = [&](const PlacedEntry& file) {
            return (file.entry.is_file() || relies_on(file)) && wanted.damaged.contains(file.entry.path);
        };
        if (std::none_of(component.files.begin(), component.files.end(), needs_archive)) {
            wanted.kept.push_back(component);
            continue;
        }
        wanted.to_fetch.push_back({.artifact = component.artifact, .exclude = component.exclude});
        result.fetched.push_back(component.artifact.name);
    }
    std::sort(result.fetched.begin(), result.fetched.end());
    change_prefix(session, wanted, {.protection = prefix::why_protected(root, home)}, &*locked, disk);
    return result;
}

std::vector<std::string> remove(Session& session, const sys::Path& root, const sys::Path& home,
                                const std::vector<std::string>& names, bool force) {
    prefix::Prefix locked(require_state(root), session.reporter(), force);
    prefix::Disk disk(root, require_receipt(root), session.reporter());
    const auto& receipt = *disk.receipt();
    std::vector<std::string> installed;
    for (const auto& component : receipt.components) installed.push_back(component.artifact.name);
    std::map<std::string, std::string> removed;  // by identity
    for (const auto& name : choose::split_lists(names)) removed[choose::component_identity(name, installed)];

    InstalledComponents kept;
    for (const auto& component : receipt.components) {
        if (const auto gone = removed.find(formats::catalog().identity(component.artifact.name));
            gone != removed.end()) {
            gone->second = component.artifact.name;
        } else {
            kept.push_back(component);
        }
    }
    std::vector<std::string> result;
    for (const auto& [identity, key] : removed) {
        if (key.empty()) {
            throw Error(ErrorKind::usage, fmt::format("{} is not installed in {}", identity, sys::text(root)),
                        "`minictk list` shows what is");
        }
        result.push_back(key);
    }
    for (const auto& [identity, key] : removed) {
        if (const auto needing = dependents(kept, identity); !needing.empty() && !force) {
            throw Error(ErrorKind::failure, fmt::format("{} is needed by {}", key, join(needing, ", ")),
                        "remove those too, or pass --force");
        }
    }

    const Wanted wanted{.platform = receipt.platform,
                        .cuda = choose::toolkit_version(artifacts_of(kept), receipt.cuda),
                        .kept = kept};
    const ForeignPolicy policy{.protection = prefix::why_protected(root, home)};
    try {
        change_prefix(session, wanted, policy, &locked, disk);
    } catch (const Error& error) {
        if (error.cause() != ErrorCause::no_space || !delete_outgoing_files(wanted, disk)) throw;
        change_prefix(session, wanted, policy, &locked, disk);
    }
    return result;
}

std::vector<std::string> dependents(const InstalledComponents& components, const std::string& identity) {
    std::vector<std::string> names;
    for (const auto& component : components) {
        const auto& needs = component.artifact.needs;
        if (std::count(needs.begin(), needs.end(), identity) != 0) names.push_back(component.artifact.name);
    }
    return names;
}

}  // namespace minictk::ops
