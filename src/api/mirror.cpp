#include <algorithm>
#include <set>

#include "acquire/download.hpp"
#include "api/api.hpp"
#include "api/locking.hpp"
#include "api/select.hpp"
#include "formats/lock_file.hpp"
#include "mirror/packs.hpp"
#include "model/limits.hpp"
#include "prefix/workspace.hpp"
#include "sys/folder.hpp"
#include "text/text.hpp"
#include "unpack/unpack_all.hpp"
#include "work/workers.hpp"

namespace minictk {
namespace ops {
namespace {

RelativePath place_of(const Artifact& artifact) {
    return acquire::product_folder(artifact.release.product) / artifact.path.str();
}

void refuse_shared_paths(const std::vector<Artifact>& artifacts) {
    std::set<RelativePath> places;
    for (const auto& artifact : artifacts) {
        if (places.insert(place_of(artifact)).second) continue;
        throw Error(ErrorKind::check,
                    fmt::format("two different archives have the path {}", place_of(artifact).str()),
                    "mirror them into separate folders");
    }
}

bool is_mirrored(const Artifact& artifact, const sys::Path& folder, const Reporter& reporter) {
    const auto path = mirroring::path_in_mirror(folder, artifact.release, artifact.path);
    return archive::Verifier::check(path, artifact.sha256, reporter) &&
           sys::status(sys::real_path(path)).size == artifact.size;
}

void count(const Artifact& artifact, bool is_present, MirrorOutcome& result) {
    ++(is_present ? result.present : result.fetched);
    result.fetched_bytes += is_present ? 0 : artifact.size;
}

MirrorOutcome plan_mirror(const Selections& lock, const sys::Path& folder, bool packs,
                          const Reporter& reporter) {
    MirrorOutcome result{.folder = folder};
    for (const auto& artifact : distinct_archives(lock)) {
        count(artifact, is_mirrored(artifact, folder, reporter), result);
        if (packs && !mirroring::has_pack(artifact, folder, reporter)) ++result.packed;
    }
    return result;
}

/// The lock file is read again, since only some of its platforms may have been mirrored, and packing takes
/// long.
void record_packs(const Request& request, const mirroring::MirrorPacks& packs, const Reporter& reporter) {
    const auto path = request.project.empty() ? request.lock : Project{.file = request.project}.lock_file();
    auto lock = formats::read_lock(sys::read_file(path, limits::manifest_bytes), sys::text(path));
    if (!set_packs(lock, packs.indexes)) return;
    if (request.relock == Relock::never) {
        throw Error(ErrorKind::check, sys::text(path) + " lacks the hashes of the mirror's packs",
                    "run this again without --locked, and commit the lock file");
    }
    const prefix::OutputFile file(path, reporter);
    lock = formats::read_lock(file.read(), sys::text(path));
    set_packs(lock, packs.indexes);
    file.write(formats::write_lock(lock));
    reporter.note(
        fmt::format("recorded the packs in {}; installs take them only with that file", sys::text(path)));
}

MirrorOutcome mirror(Session& session, const Request& request, const Selections& lock,
                     const std::vector<formats::Manifest>& manifests, const sys::Path& folder, bool packs) {
    auto& reporter = session.reporter();
    const auto artifacts = distinct_archives(lock);
    refuse_shared_paths(artifacts);
    sys::make_folders(folder);
    // Unfinished downloads lie beside the stage, not in it, so that they outlast a failed run.
    const auto work = folder / ".minictk-mirror";
    const prefix::Workspace workspace(work, folder, reporter);
    workspace.open_stage();
    const auto jobs = session.budget().jobs;

    MirrorOutcome result{.folder = folder};
    std::mutex mutex;
    const auto copy = [&](std::size_t i) {
        const auto& artifact = artifacts[i];
        const auto path = mirroring::path_in_mirror(folder, artifact.release, artifact.path);
        const bool is_present = is_mirrored(artifact, folder, reporter);
        if (!is_present) {
            const auto partial = work / hash::sha256(place_of(artifact).str() + artifact.sha256.hex()).hex();
            try {
                acquire::download(session.fetcher(), acquire::archive_of(artifact), partial, jobs > 1);
            } catch (const Error& error) {
                if (unpack::can_do_without(artifact, error, reporter)) return;
                throw;
            }
            sys::make_folders(path.parent_path());
            sys::move(partial, path);
            reporter.emit({.kind = Event::Kind::finished,
                           .text = fmt::format("{} ({})", artifact.version, human_size(artifact.size)),
                           .component = artifact.label(),
                           .done = artifact.size,
                           .total = artifact.size});
        }
        const std::lock_guard guard(mutex);
        count(artifact, is_present, result);
    };
    run_numbered(artifacts.size(), std::min(jobs, 4U), copy, [&] { reporter.abort(); });

    for (const auto& manifest : manifests) {
        const auto& release = manifest.release();
        const auto path =
            mirroring::path_in_mirror(folder, release, formats::Manifest::file_name(release.version));
        if (archive::Verifier::check(path, release.manifest, reporter)) continue;
        sys::make_folders(path.parent_path());
        sys::write_file(path, manifest.bytes(), workspace.stage());
    }
    if (!packs) return result;
    const auto made = mirroring::pack_mirror(session, lock, folder, workspace.stage());
    record_packs(request, made, reporter);
    result.packed = made.made;
    result.packed_bytes = made.made_bytes;
    return result;
}

}  // namespace
}  // namespace ops

MirrorOutcome mirror(const Request& request, const MirrorOptions& options, const Settings& settings,
                     const Observer& observer) {
    if (options.pack &&
        (!ops::is_locked(request) || (request.project.empty() && sys::is_stream(request.lock)))) {
        throw Error(ErrorKind::usage, "--pack needs a lock file on disk, to record the packs' hashes in",
                    "write one with `minictk lock`, and name it with --lock; or run this in a project");
    }
    return ops::in_session(settings, observer, [&](Session& session) {
        auto [selections, manifests] =
            ops::select(session, request, {.platforms = options.platforms, .may_store = !options.dry_run});
        if (options.dry_run)
            return ops::plan_mirror(selections, sys::real_path(options.output), options.pack,
                                    session.reporter());
        if (manifests.empty()) manifests = ops::manifests_of(session, selections.front().releases);
        return ops::mirror(session, request, selections, manifests, sys::real_path(options.output),
                           options.pack);
    });
}

}  // namespace minictk
