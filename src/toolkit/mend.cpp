#include <algorithm>

#include "fetch/cache/toolkits.hpp"
#include "install/change/change.hpp"
#include "model/catalog/catalog.hpp"
#include "spec/names.hpp"
#include "toolkit/api.hpp"

// The members of `Toolkit` that lock its prefix.
namespace minictk {
namespace {

/// Deletes the files that no kept component has, ahead of the change that removes them, and returns whether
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

/// Takes the named components out of the goal, and returns the names under which they were installed.
std::vector<std::string> take_out(const std::vector<std::string>& names, change::Goal& goal,
                                  const api::Destination& destination) {
    std::vector<std::string> installed;
    std::map<std::string, std::string> keys;  // by identity
    for (const auto& [artifact, exclude] : goal.components)
        installed.push_back(keys[catalog().identity(artifact.name)] = artifact.name);
    std::map<std::string, std::string> going;
    for (const auto& text : choose::split_names(names)) {
        const auto name = choose::read_name(text, installed, goal.cuda, goal.platform);
        for (const auto& identity : name.file.empty() ? name.meanings : std::vector{name.meanings.front()}) {
            if (!keys.contains(identity))
                throw bad_usage(
                    fmt::format("{} is not installed in {}", identity, sys::text(destination.prefix)),
                    hint::run("{} shows what is", "list"));
            const auto& artifact = std::ranges::find(goal.components, keys.at(identity), [](const auto& one) {
                                       return one.artifact.name;
                                   })->artifact;
            choose::check_versions(name, name.product.empty() ? artifact.release.version : goal.cuda,
                                   identity, Version::parse(artifact.version));
            going[identity] = keys.at(identity);
        }
    }
    std::erase_if(goal.components, [&](const auto& component) {
        return going.contains(component_id(component.artifact).first);
    });
    std::vector<std::string> removed;
    for (const auto& [identity, key] : going) {
        std::vector<std::string> needing;
        for (const auto& [artifact, exclude] : goal.components) {
            if (is_among(identity, artifact.needs)) needing.push_back(artifact.label());
        }
        if (!needing.empty() && !destination.force)
            throw failed(fmt::format("{} is needed by {}", key, join(needing, ", ")),
                         "remove those too" | hint::set("pass {}", "--force"));
        removed.push_back(key);
    }
    return removed;
}

Verification verify_in(Session& session, const api::Destination& destination, bool repairs) {
    const auto& root = destination.prefix;
    const auto& reporter = session.reporter();
    const auto prune_guard = sys::is_present(root) ? cache::use_toolkit(root, reporter) : std::nullopt;
    const auto reading = repairs ? std::nullopt : prefix::lock_for_reading(root, reporter);
    std::optional<prefix::Prefix> locked;
    if (!reading) locked.emplace(prefix::require_state_folder(root), reporter);
    prefix::Disk disk(root, prefix::require_receipt(root), reporter);
    auto result = change::hash_all(session, disk);
    if (!repairs) return result;

    std::set<RelativePath> damaged;
    for (const auto& problem : result.problems) damaged.emplace(problem.path);
    const auto plan = change::make_plan(change::goal_of(*disk.receipt()), disk.receipt(), damaged);
    for (const auto& component : plan.to_fetch) result.fetched.push_back(component.artifact.label());
    std::ranges::sort(result.fetched);
    const change::ForeignPolicy policy{.protection = prefix::why_protected(root, destination.home)};
    if (change::change_prefix(session, plan, policy, &*locked, disk).was_needed && result.problems.empty())
        reporter.note("added the files that an earlier minictk did not write");
    return result;
}

}  // namespace

Verification Toolkit::verify() const {
    return in_session(settings_, observer_,
                      [&](Session& session) { return verify_in(session, target_, false); });
}

Verification Toolkit::repair() {
    return in_session(settings_, observer_,
                      [&](Session& session) { return verify_in(session, target_, true); });
}

std::vector<std::string> Toolkit::remove(const std::vector<std::string>& components) {
    return in_session(settings_, observer_, [&](Session& session) {
        const auto& root = target_.prefix;
        const auto prune_guard =
            sys::is_present(root) ? cache::use_toolkit(root, session.reporter()) : std::nullopt;
        prefix::Prefix locked(prefix::require_state_folder(root), session.reporter(), target_.force);
        prefix::Disk disk(root, prefix::require_receipt(root), session.reporter());
        auto goal = change::goal_of(*disk.receipt());
        auto removed = take_out(components, goal, target_);
        const auto plan = change::make_plan(goal, disk.receipt());
        const change::ForeignPolicy policy{.protection = prefix::why_protected(root, target_.home)};
        try {
            change::change_prefix(session, plan, policy, &locked, disk);
        } catch (const Error& error) {
            if (error.cause() != ErrorCause::no_space || !delete_outgoing_files(plan, disk)) throw;
            change::change_prefix(session, plan, policy, &locked, disk);
        }
        return removed;
    });
}

}  // namespace minictk
