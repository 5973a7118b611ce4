#include "install/change/change.hpp"

#include <algorithm>

namespace minictk::change {
namespace {

/// Returns the foreign files that the change must keep.
std::vector<std::string> staying(const prefix::Disk& disk, const ForeignPolicy& policy) {
    std::vector<std::string> names;
    for (const auto& file : disk.foreign_files()) {
        if (!policy.deletes(file)) names.push_back(file.name);
    }
    return names;
}

/// Call this after the commit, since deleted files could not be restored if the commit failed.
void delete_foreign_files(prefix::Disk disk, const ForeignPolicy& policy, const Reporter& reporter) {
    for (const auto& file : disk.foreign_files()) {
        if (!policy.deletes(file)) continue;
        if (disk.touches_mount(file.name)) {
            reporter.warn(fmt::format("not deleting {}: something is mounted there", file.name));
            continue;
        }
        reporter.step("deleting " + file.name);
        if (!sys::remove_tree(disk.root() / sys::native(file.name)))
            reporter.warn("cannot delete " + file.name);
    }
}

}  // namespace

void refuse_foreign_files(const prefix::Disk& disk, const ForeignPolicy& policy) {
    if (!policy.replaces()) return;
    std::vector<std::string> names;
    for (const auto& file : disk.foreign_files()) {
        if (file.holds_files && !policy.deletes(file)) names.push_back(file.name);
    }
    if (names.empty()) return;
    const auto spare =
        hint::set("choose another {}", "--prefix") | hint::set("keep them with {}", "--mode", "add");
    throw failed(
        fmt::format("{} holds files that minictk did not install: {}", sys::text(disk.root()),
                    join_some(names)),
        policy.protection
            ? hint::because(fmt::format("it is {}, which is never emptied", *policy.protection), spare)
            : "move them away" | spare | hint::set("delete them with {}", "--force"));
}

bool may_swap(prefix::Disk& disk, const ForeignPolicy& policy, bool keeps_files) {
    if (policy.protection || !staying(disk, policy).empty() || !disk.mounts().empty()) return false;
    for (const auto& folder : prefix::folders_of(disk.listed())) {
        if (!sys::can_copy_permissions(sys::below(disk.root(), folder))) return false;
    }
    // On an overlay, linking a kept file into the new tree can copy it into the top layer.
    return !keeps_files || !sys::links_may_copy(disk.root());
}

bool differs(const Assembly& assembly, prefix::Disk& disk, const ForeignPolicy& policy) {
    return assembly.receipt != disk.receipt() || !assembly.damaged.empty() || deletes_any(disk, policy);
}

bool deletes_any(const prefix::Disk& disk, const ForeignPolicy& policy) {
    if (!policy.replaces()) return false;
    const auto foreign = disk.foreign_files();
    return std::ranges::any_of(foreign, [&](const auto& file) { return policy.deletes(file); });
}

void commit(const Assembly& assembly, prefix::Prefix& prefix, prefix::Disk& disk, const ForeignPolicy& policy,
            const Reporter& reporter) {
    const auto root = sys::text(disk.root());
    if (const auto arrived = prefix.commits_whole() ? staying(disk, policy) : std::vector<std::string>();
        !arrived.empty()) {
        throw failed(fmt::format("files that minictk did not install appeared in {} during the install: {}",
                                 root, join_some(arrived)),
                     "nothing was changed; run again");
    }
    const auto moves = prefix::find_moves(disk, assembly.receipt.tree(), assembly.damaged, reporter);
    if (!moves.overwrites.empty() && !policy.may_overwrite()) {
        throw failed(fmt::format("this would overwrite files in {} that minictk did not install: {}", root,
                                 join_some(moves.overwrites)),
                     "move them away" | hint::set("overwrite them with {}", "--force") |
                         hint::set("keep them with {}", "--exclude"));
    }
    for (const auto& entry : moves.write) {
        if (const auto text = assembly.texts.find(entry.sha256); text != assembly.texts.end())
            prefix.stage().add(text->second, entry);
    }
    // A generated file in a subfolder may be a second path for a component's file. The two can then be hard
    // links, which saves space.
    for (const auto& entry : assembly.receipt.generated) {
        if (entry.is_file() && !entry.path.parent().empty()) prefix.stage().share(entry.sha256);
    }
    if (!moves.edited.empty())
        reporter.warn("replacing or removing files that were changed since they were installed: " +
                      join_some(moves.edited, 100));
    prefix.commit(moves, assembly.receipt, disk, assembly.now);
    if (!prefix.commits_whole() && policy.replaces())
        delete_foreign_files({disk.root(), assembly.receipt, reporter}, policy, reporter);
}

}  // namespace minictk::change
