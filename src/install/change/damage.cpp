#include "install/change/plan.hpp"

#include <algorithm>

#include "base/workers.hpp"
#include "install/layout/placement.hpp"
#include "model/catalog/catalog.hpp"

namespace minictk::change {

std::set<RelativePath> look_for_damage(const Goal& goal, prefix::Disk& disk) {
    std::set<RelativePath> damaged;
    if (!disk.receipt()) return damaged;
    for (const auto& entry : disk.receipt()->generated) {
        if (goal.scope == Goal::Scope::replace && !disk.seems_intact(entry)) damaged.insert(entry.path);
    }
    std::set<ComponentId> named;
    for (const auto& component : goal.components) named.insert(component_id(component.artifact));
    // A component is checked even if its archive is about to change, since a file that is the same in both
    // archives is kept only if it is undamaged.
    for (const auto& [artifact, exclude, files] : disk.receipt()->components) {
        if (!named.contains(component_id(artifact))) continue;
        const bool is_misplaced =
            disk.receipt()->layout < current_layout &&
            !layout::Placement(disk.receipt()->platform, artifact, exclude).is_followed_by(files);
        for (const auto& [entry, layout_path, is_foreign] : files) {
            if (!is_on_disk(entry) || (!is_misplaced && !is_foreign && disk.is_untouched(entry))) continue;
            // A file is compared with its entry in the merged tree. If two components have the same file,
            // only that entry is sure to have the time that the file was given.
            if (is_misplaced ||
                !(is_foreign || !entry.is_file() ? disk.has_content(entry)
                                                 : disk.seems_intact(disk.listed().at(entry.path))))
                damaged.insert(entry.path);
        }
    }
    return damaged;
}

Verification hash_all(Session& session, prefix::Disk& disk) {
    using Problem = Verification::Problem;
    auto& reporter = session.reporter();
    auto expected = disk.listed();
    for (const auto& component : disk.receipt()->components) {
        for (const auto& file : component.files) {
            // Foreign files are checked for content only, since minictk does not control their mode.
            if (file.is_foreign && is_on_disk(file.entry))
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
    std::ranges::sort(to_hash, [](auto* a, auto* b) { return a->size > b->size; });
    std::mutex mutex;
    const auto check = [&](std::size_t i) {
        if (prefix::hash_file(sys::below(disk.root(), to_hash[i]->path), reporter) == to_hash[i]->sha256)
            return;
        const std::lock_guard guard(mutex);
        problems.push_back({.path = to_hash[i]->path.str()});
    };
    run_numbered(to_hash.size(), session.budget().jobs, check, [&] { reporter.abort(); });
    std::ranges::sort(problems, [](const Problem& a, const Problem& b) { return a.path < b.path; });
    for (auto& problem : problems) problem.is_foreign = !disk.listed().contains(RelativePath(problem.path));
    return {.checked = expected.size(), .problems = std::move(problems)};
}

}  // namespace minictk::change
