#include "fetch/cache/toolkits.hpp"
#include "install/change/retire.hpp"
#include "toolkit/builds/builds.hpp"
#include "toolkit/toolkit.hpp"

// Moving a project from one release to another.
namespace minictk::toolkit {
namespace {

/// Returns the project's shared toolkits that are not yet retired, although the project no longer lists their
/// releases.
std::vector<sys::Path> to_retire(Job& job) {
    if (job.basis != Job::Basis::project) return {};
    std::vector<Version> releases;
    for (const auto& listed : job.listed_releases()) releases.push_back(listed.release);
    auto folders = job.location.other_releases(releases);
    // A killed run may have moved a toolkit aside and not yet put the markers in its place.
    std::erase_if(folders, [](const sys::Path& folder) {
        return sys::is_present(folder) == sys::is_present(change::retired_folder(folder));
    });
    return folders;
}

sys::FileLock take_turn(const sys::Path& folder, const Reporter& reporter) {
    return sys::FileLock::acquire(folder.parent_path() / "switch", sys::FileLock::Kind::transient, reporter,
                                  prefix::waiting_note(folder));
}

enum class Link { unchanged, made, moved };

/// Points the project's link `.minictk/cuda` at the toolkit. A read-only checkout gets no link.
Link point_link(const Location& location, const Reporter& reporter) {
    const auto folder = location.project / state_folder;
    const auto link = folder / "cuda";
    const auto found = sys::status(link);
    // A project's own copy already has a stable path, so it needs no link. An existing link, from when the
    // project was shared, is pointed at the copy.
    if (sys::on_windows || (found.is_link() ? sys::read_link(link) == sys::text(location.folder)
                                            : found.exists() || location.kind != Location::Kind::shared))
        return Link::unchanged;
    try {
        if (!make_state_folder(location.project)) return Link::unchanged;
        const sys::Temporary fresh(folder / sys::unique_name());
        sys::make_link(sys::text(location.folder), fresh.path());
        sys::move(fresh.path(), link);
    } catch (const Error& error) {
        if (!is_about_a_file(error)) throw;
        if (found.is_link())
            reporter.warn(fmt::format("{} leads to another toolkit: {}", sys::text(link), error.what()));
        return Link::unchanged;
    }
    return found.is_link() ? Link::moved : Link::made;
}

}  // namespace

bool make_state_folder(const sys::Path& project) {
    const auto folder = project / state_folder;
    // The folder gets the project's permissions, so that the checkout's owner can still use it after root has
    // made it in a container.
    if (!sys::make_folders(folder).empty()) sys::copy_permissions(project, folder);
    if (!sys::status(folder).is_folder()) return false;
    if (!sys::is_present(folder / ".gitignore")) sys::write_file(folder / ".gitignore", "*\n");
    return true;
}

void revive(Job& job, const Location& location) {
    if (location.kind != Location::Kind::shared || job.target.dry_run ||
        !sys::is_present(change::retired_folder(location.folder)))
        return;
    const auto kept = location.keep_from_pruning(job.reporter);
    const auto turn = take_turn(location.folder, job.reporter);
    change::revive(location.folder);
}

void require_free_to_switch(Job& job) {
    for (const auto& folder : job.yields_to_commands ? to_retire(job) : std::vector<sys::Path>()) {
        const auto turn = take_turn(folder, job.reporter);
        if (sys::is_present(folder / state_folder / lease_name))
            prefix::require_no_command(folder, hint::run("go ahead with {}", "install"));
    }
}

void switch_to(Job& job, const Location& location, const Version& release) {
    if (job.basis != Job::Basis::project || !location.is_projects() || job.target.dry_run) return;
    bool has_moved = false;
    for (const auto& folder : to_retire(job)) {
        if (!sys::can_write(folder.parent_path())) continue;
        const auto kept = cache::use_toolkit(folder, job.reporter);
        const auto turn = take_turn(folder, job.reporter);
        // Another run may have done it while this one waited.
        if (sys::is_present(folder) != sys::is_present(change::retired_folder(folder)))
            change::retire(folder, release, job.reporter);
        has_moved = true;
    }
    const bool is_default = job.selected == Job::Selected::default_release;
    const auto link = is_default ? point_link(location, job.reporter) : Link::unchanged;
    has_moved = has_moved || link == Link::moved;
    if (has_moved || link == Link::made) outdate_old_builds(job, location);
    if (location.kind != Location::Kind::shared || !sys::can_write(location.folder.parent_path())) return;
    cache::set_project(location.folder, sys::real_path(location.project));
    if (has_moved && is_default) change::renew_main_headers(location.folder);
}

}  // namespace minictk::toolkit
