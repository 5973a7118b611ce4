#include "ops/change.hpp"

#include <algorithm>

#include "model/limits.hpp"
#include "ops/commit.hpp"
#include "ops/stage_components.hpp"
#include "text/text.hpp"

namespace minictk::ops {
namespace {

/// An archive unpacks to at least its own size, which is all that is known beforehand.
void require_space(const Wanted& wanted, const sys::Path& stage, const sys::Path& root) {
    std::uint64_t needed = 0;
    for (const auto& component : wanted.to_fetch)
        needed += component.exclude.empty() ? component.artifact.size : 0;
    const auto space = sys::space(stage);
    if (!space || space->free >= needed) return;
    throw Error(ErrorKind::failure,
                fmt::format("not enough disk space for {}: it needs more than {}, and {} is free",
                            sys::text(root), human_size(needed), human_size(space->free)),
                "free some disk space, choose another --prefix, or install fewer components",
                ErrorCause::no_space);
}

sys::Time time_of_change(const Settings& settings) {
    if (!settings.source_date_epoch) return std::chrono::system_clock::now().time_since_epoch();
    return std::chrono::seconds(
        std::clamp<std::int64_t>(*settings.source_date_epoch, 0, limits::latest_time));
}

Change attempt_change(Session& session, const Wanted& wanted, const ForeignPolicy& policy,
                      prefix::Prefix* prefix, prefix::Disk& disk) {
    const auto open_stage = [&]() -> prefix::Stage& {
        return prefix->open_stage(may_swap(disk, policy, !wanted.kept.empty()));
    };
    const bool fetches = !wanted.to_fetch.empty();
    StagedComponents staged;
    if (fetches && prefix == nullptr) {
        for (const auto& component : wanted.to_fetch)
            staged.statuses[component.artifact.label()] = Component::Status::planned;
        return {.was_needed = true, .statuses = staged.statuses};
    }
    if (fetches) {
        auto& stage = open_stage();
        require_space(wanted, stage.folder(), disk.root());
        staged = stage_components(session, wanted, stage);
        disk.look_again();  // fetching can take minutes
    }

    const auto assembly = assemble(wanted, std::move(staged.components), disk, policy.replaces(),
                                   time_of_change(session.settings()));
    for (const auto& [text, components] : assembly.warnings) {
        const auto is_new = [&](const std::string& name) { return staged.statuses.contains(name); };
        if (std::any_of(components.begin(), components.end(), is_new)) session.reporter().warn(text);
    }
    const bool is_needed = differs(assembly, disk, policy);
    if (is_needed && prefix != nullptr) {
        if (!fetches) open_stage();
        commit(assembly, *prefix, disk, policy, session.reporter());
    }
    return {.was_needed = is_needed, .statuses = staged.statuses};
}

}  // namespace

Change change_prefix(Session& session, const Wanted& wanted, const ForeignPolicy& policy,
                     prefix::Prefix* prefix, prefix::Disk& disk) {
    try {
        return attempt_change(session, wanted, policy, prefix, disk);
    } catch (const Error& error) {
        auto* cache = session.cache();
        const auto folder = sys::is_present(disk.root()) ? disk.root() : disk.root().parent_path();
        if (error.cause() != ErrorCause::no_space || cache == nullptr || !cache->make_room_for(folder)) throw;
    }
    session.reporter().resume();
    return attempt_change(session, wanted, policy, prefix, disk);
}

}  // namespace minictk::ops
