#include <algorithm>

#include "api/api.hpp"
#include "change/change.hpp"
#include "work/workers.hpp"

namespace minictk {
namespace ops {
namespace {

using Problem = Verification::Problem;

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
            problems.push_back({.path = path.str(), .is_missing = !found.exists()});
        }
    }
    std::sort(to_hash.begin(), to_hash.end(), [](auto* a, auto* b) { return a->size > b->size; });
    std::mutex mutex;
    const auto check = [&](std::size_t i) {
        if (prefix::hash_file(sys::below(disk.root(), to_hash[i]->path), reporter) == to_hash[i]->sha256)
            return;
        const std::lock_guard guard(mutex);
        problems.push_back({.path = to_hash[i]->path.str()});
    };
    run_numbered(to_hash.size(), session.budget().jobs, check, [&] { reporter.abort(); });
    std::sort(problems.begin(), problems.end(),
              [](const Problem& a, const Problem& b) { return a.path < b.path; });
    for (auto& problem : problems) problem.is_foreign = !disk.listed().contains(RelativePath(problem.path));
    return {.checked = expected.size(), .problems = std::move(problems)};
}

Verification verify(Session& session, const sys::Path& root, const sys::Path& home, bool repair) {
    const auto& reporter = session.reporter();
    const auto reading = repair ? std::nullopt : prefix::lock_for_reading(root, reporter);
    std::optional<prefix::Prefix> locked;
    if (!reading) locked.emplace(require_state_folder(root), reporter);
    prefix::Disk disk(root, require_receipt(root), reporter);
    auto result = check_all(session, disk);
    if (!repair || result.problems.empty()) return result;

    const auto& receipt = *disk.receipt();
    change::Plan plan{.platform = receipt.platform, .cuda = receipt.cuda};
    for (const auto& problem : result.problems) plan.damaged.emplace(problem.path);
    for (const auto& component : receipt.components) {
        const auto needs_archive = [&](const PlacedEntry& file) {
            return (file.entry.is_file() || relies_on(file)) && plan.damaged.contains(file.entry.path);
        };
        if (std::none_of(component.files.begin(), component.files.end(), needs_archive)) {
            plan.kept.push_back(component);
            continue;
        }
        plan.to_fetch.push_back({.artifact = component.artifact, .exclude = component.exclude});
        result.fetched.push_back(component.artifact.label());
    }
    std::sort(result.fetched.begin(), result.fetched.end());
    change::change_prefix(session, plan, {.protection = prefix::why_protected(root, home)}, &*locked, disk);
    return result;
}

}  // namespace
}  // namespace ops

Verification Toolkit::verify() const {
    return ops::in_session(settings_, observer_, [&](auto& session) {
        return ops::verify(session, prefix(), target_.home, false);
    });
}

Verification Toolkit::repair() {
    return ops::in_session(settings_, observer_,
                           [&](auto& session) { return ops::verify(session, prefix(), target_.home, true); });
}

}  // namespace minictk
