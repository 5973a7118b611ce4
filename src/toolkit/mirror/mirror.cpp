#include "toolkit/mirror/mirror.hpp"

#include <algorithm>
#include <set>

#include "base/workers.hpp"
#include "fetch/acquire/download.hpp"
#include "fetch/unpack/unpack_all.hpp"
#include "install/prefix/disk.hpp"
#include "install/prefix/workspace.hpp"
#include "project/lockfile/lockfile.hpp"
#include "spec/names.hpp"

namespace minictk::mirroring {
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
    const auto path = path_in_mirror(folder, artifact.release, artifact.path);
    return archive::Verifier::check(path, artifact.sha256, reporter) &&
           sys::status(sys::real_path(path)).size == artifact.size;
}

/// Throws if the mirror has a different archive at the artifact's path. That can happen because NVIDIA uses
/// one path for NCCL's builds for two major versions of CUDA. A file whose hash is in none of the mirror's
/// manifests is merely damaged, and may be replaced.
void refuse_replacing(const Artifact& artifact, const sys::Path& folder, const Reporter& reporter) {
    const auto path = path_in_mirror(folder, artifact.release, artifact.path);
    if (!sys::status(sys::real_path(path)).is_file()) return;
    const auto digest = prefix::hash_file(path, reporter);
    const auto manifests = path_in_mirror(folder, artifact.release, {});
    for (const auto& name : digest != artifact.sha256 ? sys::list(manifests) : std::vector<std::string>()) {
        if (!glob_matches("redistrib_*.json", name)) continue;
        const auto text = sys::read_plain_file(manifests / sys::native(name), limits::manifest_bytes);
        if (lowercase(text).find(digest.hex()) == std::string::npos) continue;
        throw Error(
            ErrorKind::check,
            fmt::format("two different archives have the path {}: the mirror has the one that {} names",
                        place_of(artifact).str(), name),
            "mirror them into separate folders");
    }
}

void count(const Artifact& artifact, bool is_present, MirrorOutcome& result) {
    ++(is_present ? result.present : result.fetched);
    result.fetched_bytes += is_present ? 0 : artifact.size;
}

void copy_archives(Session& session, const std::vector<Artifact>& artifacts, const sys::Path& work,
                   MirrorOutcome& result) {
    auto& reporter = session.reporter();
    const auto jobs = session.budget().jobs;
    std::mutex mutex;
    const auto copy = [&](std::size_t i) {
        const auto& artifact = artifacts[i];
        const auto path = path_in_mirror(result.folder, artifact.release, artifact.path);
        const bool is_present = is_mirrored(artifact, result.folder, reporter);
        if (!is_present) {
            refuse_replacing(artifact, result.folder, reporter);
            const auto partial = work / hash::sha256(place_of(artifact).str() + artifact.sha256.hex()).hex();
            try {
                acquire::download(session.fetcher(), acquire::archive_of(artifact), partial, jobs > 1);
            } catch (const Error& error) {
                if (!unpack::can_do_without(artifact, error, reporter)) throw;
                const std::lock_guard guard(mutex);
                return result.skipped.push_back(artifact.label());
            }
            sys::make_folders(path.parent_path());
            sys::move(partial, path);
            unpack::report_finished(artifact, human_size(artifact.size), reporter);
        }
        const std::lock_guard guard(mutex);
        count(artifact, is_present, result);
    };
    run_numbered(artifacts.size(), std::min(jobs, 4U), copy, [&] { reporter.abort(); });
    std::ranges::sort(result.skipped);
}

/// Records the checksums of packs in the lock file. `packs` is keyed by the archive's hash. Where it has no
/// checksum for an archive, any pack that is already recorded is accepted. The lock file is read again, since
/// only some of its platforms may have been mirrored, and packing takes a long time.
void record_packs(toolkit::Job& job, const std::map<Digest, std::optional<Checksum>>& packs) {
    const auto file = job.basis == toolkit::Job::Basis::project ? job.project->lock_file() : job.request.lock;
    const auto flaws = [&](const LockEntries& entries) {
        std::vector<std::string> names;
        for (const auto& artifact : archives_of(entries)) {
            const auto pack = packs.find(artifact.sha256);
            if (pack != packs.end() &&
                (!artifact.pack || pack->second.value_or(*artifact.pack) != artifact.pack))
                names.push_back(artifact.label());
        }
        return names.empty()
                   ? names
                   : std::vector{"it lacks the hashes of the mirror's packs of " + join_some(names)};
    };
    bool has_changed = false;
    const auto make = [&](const LockEntries& old) {
        auto entries = old.empty() ? lockfile::read(file, {}) : old;
        for (auto& entry : entries) {
            for (auto& [platform, artifacts] : entry.artifacts) {
                for (auto& artifact : artifacts) {
                    if (packs.contains(artifact.sha256)) artifact.pack = packs.at(artifact.sha256);
                }
            }
        }
        has_changed = true;
        return entries;
    };
    lockfile::update(job.session(),
                     {.file = file,
                      .relock = job.request.relock == Relock::never ? Relock::never : Relock::as_needed,
                      .flaws = flaws,
                      .make = make})
        .store(job.reporter);
    if (has_changed)
        job.reporter.note(fmt::format(
            "recorded the packs in {}; an install uses the packs only with that lock file", sys::text(file)));
}

}  // namespace

MirrorOutcome fill(toolkit::Job& job, const sys::Path& output, bool pack) {
    auto& session = job.session();
    const auto& request = job.request;
    const bool is_locked = request.relock == Relock::never;
    if ((pack || is_locked) && job.basis != toolkit::Job::Basis::project &&
        (request.lock.empty() || (pack && sys::is_stream(request.lock)))) {
        throw bad_usage(pack ? "--pack needs a lock file on disk, to record the packs' hashes in"
                             : "there is no lock file to check",
                        hint::set("write one with `minictk lock`, and name it with {}", "--lock") |
                            "run this in a project");
    }
    const auto platforms = job.platforms();
    auto [selected, entries, manifests] = toolkit::resolve_job(job, {.platforms = platforms});
    for (auto& entry : entries) {
        std::erase_if(entry.artifacts, [&](const auto& own) {
            return !platforms.empty() && std::ranges::count(platforms, own.first, &Platform::name) == 0;
        });
    }
    auto artifacts = archives_of(entries);
    for (auto& artifact : artifacts) {
        if (is_locked) artifact.optional_for.clear();
    }
    std::map<Digest, std::optional<Checksum>> packs;
    for (const auto& artifact : artifacts) packs[artifact.sha256];
    if (pack && is_locked) record_packs(job, packs);

    const auto& reporter = session.reporter();
    MirrorOutcome result{.folder = sys::real_path(output)};
    const auto& folder = result.folder;
    if (job.target.dry_run) {
        for (const auto& artifact : artifacts) {
            count(artifact, is_mirrored(artifact, folder, reporter), result);
            if (pack && !has_pack(artifact, folder, reporter)) ++result.packed;
        }
        return result;
    }
    for (const auto& entry : manifests.empty() ? entries : LockEntries())
        std::ranges::move(resolve::manifests_of(session, entry.releases), std::back_inserter(manifests));
    refuse_shared_paths(artifacts);
    sys::make_folders(folder);
    // Unfinished downloads are kept beside the stage, not in it, so that they survive a failed run.
    const auto work = folder / ".minictk-mirror";
    const prefix::Workspace workspace(work, folder, reporter);
    workspace.open_stage();
    copy_archives(session, artifacts, work, result);
    for (const auto& manifest : manifests) {
        const auto& release = manifest.release();
        clear_discarded_packs(folder, release);
        const auto path = path_in_mirror(folder, release, formats::Manifest::file_name(release.version));
        if (archive::Verifier::check(path, release.manifest, reporter)) continue;
        sys::make_folders(path.parent_path());
        sys::write_file(path, manifest.bytes(), workspace.stage());
    }
    if (!pack) return result;
    const auto packed = pack_mirror(session, entries, folder, workspace.stage(), is_locked);
    record_packs(job, {packed.indexes.begin(), packed.indexes.end()});
    result.packed = packed.made;
    result.packed_bytes = packed.made_bytes;
    return result;
}

}  // namespace minictk::mirroring
