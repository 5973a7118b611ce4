#include "api/api.hpp"
#include "change/change.hpp"
#include "choose/names.hpp"
#include "text/text.hpp"

namespace minictk {
namespace ops {
namespace {

/// Deletes the files that nothing wanted has, ahead of the change that removes them, and returns whether
/// there were any. That frees the room for a new receipt. Edited ones wait, so that the change names them.
bool delete_outgoing_files(const change::Plan& plan, prefix::Disk& disk) {
    std::set<Digest> needed;
    for (const auto& [path, entry] : tree_of(plan.kept)) needed.insert(entry.sha256);
    bool has_deleted = false;
    for (const auto& [path, entry] : tree_of(disk.receipt()->components)) {
        if (entry.is_file() && !needed.contains(entry.sha256) && !disk.touches_mount(path.str()) &&
            disk.seems_intact(entry))
            has_deleted = !sys::try_remove_file(sys::below(disk.root(), path)) || has_deleted;
    }
    disk.look_again();
    return has_deleted;
}

std::vector<std::string> remove(Session& session, const Target& target,
                                const std::vector<std::string>& names) {
    const auto& root = target.prefix;
    prefix::Prefix locked(require_state_folder(root), session.reporter(), target.force);
    prefix::Disk disk(root, require_receipt(root), session.reporter());
    const auto& receipt = *disk.receipt();
    std::vector<std::string> installed;
    std::map<std::string, std::string> keys;  // by identity
    for (const auto& [artifact, exclude, files] : receipt.components)
        installed.push_back(keys[catalog().identity(artifact.name)] = artifact.name);

    std::map<std::string, std::string> going;
    for (const auto& name : choose::split_lists(names)) {
        const auto identity = choose::read_name(name, installed).meaning;
        if (!keys.contains(identity)) {
            throw Error(ErrorKind::usage, fmt::format("{} is not installed in {}", identity, sys::text(root)),
                        "`minictk list` shows what is");
        }
        going[identity] = keys.at(identity);
    }
    auto kept = receipt.components;
    std::erase_if(
        kept, [&](const auto& component) { return going.contains(component_id(component.artifact).first); });
    std::vector<std::string> removed;
    for (const auto& [identity, key] : going) {
        std::vector<std::string> needing;
        for (const auto& [artifact, exclude, files] : kept) {
            if (is_among(identity, artifact.needs)) needing.push_back(artifact.label());
        }
        if (!needing.empty() && !target.force) {
            throw Error(ErrorKind::failure, fmt::format("{} is needed by {}", key, join(needing, ", ")),
                        "remove those too, or pass --force");
        }
        removed.push_back(key);
    }

    const change::Plan plan{.platform = receipt.platform, .cuda = receipt.cuda, .kept = kept};
    const change::ForeignPolicy policy{.protection = prefix::why_protected(root, target.home)};
    try {
        change::change_prefix(session, plan, policy, &locked, disk);
    } catch (const Error& error) {
        if (error.cause() != ErrorCause::no_space || !delete_outgoing_files(plan, disk)) throw;
        change::change_prefix(session, plan, policy, &locked, disk);
    }
    return removed;
}

}  // namespace
}  // namespace ops

std::vector<std::string> Toolkit::remove(const std::vector<std::string>& components) {
    return ops::in_session(settings_, observer_,
                           [&](auto& session) { return ops::remove(session, target_, components); });
}

}  // namespace minictk
