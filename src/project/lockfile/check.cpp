#include <algorithm>

#include "fetch/acquire/manifests.hpp"
#include "project/lockfile/lockfile.hpp"
#include "spec/names.hpp"

// Checking a lock file against a request, and against the pins.
namespace minictk::lockfile {

LockEntries read_named(const Request& request, const std::vector<Platform>& platforms) {
    const auto origin = sys::text(request.lock);
    const Hint rewrite = "write it again with `minictk lock VERSION`";
    const auto refuse = [&](const std::string& problem, const Hint& hint) {
        return bad_usage(fmt::format("the lock file {} {}", origin, problem), hint | rewrite);
    };
    auto entries = read(request.lock, rewrite, request.lock.filename() != "minictk.lock");
    if (std::ranges::any_of(entries, &LockFile::is_mixed))
        throw Error(ErrorKind::check,
                    fmt::format("the archives in the lock file {} have been edited or merged", origin),
                    rewrite);
    const auto files = archives_of(entries).front().file_set;
    if (!request.files.empty() && spec::file_set_named(request.files) != files)
        throw refuse(fmt::format("locks the set of files '{}', not '{}'", name_of(files), request.files),
                     hint::change("leave out {}", "--files"));
    std::vector<std::string> releases;
    for (const auto& entry : entries) {
        std::vector<std::string> locked;
        for (const auto& [name, artifacts] : entry.artifacts) locked.emplace_back(name);
        for (const auto platform : platforms) {
            if (!is_among(platform.name, locked))
                throw refuse(fmt::format("locks {}, but not {}", join(locked, ", "), platform.name),
                             hint::set("name a locked platform with {}", "--host-platform"));
        }
        if (spec::includes(request.version, entry.cuda())) return {entry};
        releases.push_back(entry.cuda().label());
    }
    if (request.version.empty()) return entries;
    throw refuse(fmt::format("locks CUDA {}, not '{}'", join(releases, " and "), request.version),
                 "leave the version out");
}

void judge_manifests(Session& session, const LockFile& lock_file) {
    const auto& sources = session.fetcher().sources();
    for (const auto& [product, version, digest] : lock_file.releases) {
        const spec::ReleaseName release{.product = product, .version = version};
        const acquire::Trust trust(release, session.own_pins(), session.settings(),
                                   sources.serve_nvidias_releases());
        const auto objection = trust.judge(digest);
        if (!objection) continue;
        const auto title = release_title(product, version);
        if (objection->is_fatal) {
            throw Error(
                ErrorKind::check,
                fmt::format("refusing the locked manifest of {}: {}", title, objection->problem),
                objection->hint | hint::set("name the server that it was locked from with {}", "--base-url"));
        }
        // This has the same wording as the warning for a fetched manifest, so that a run which has just
        // fetched it warns only once.
        const auto url = sources.folders(product).front() / formats::Manifest::file_name(version);
        session.reporter().warn(
            fmt::format("using the manifest of {} ({}): {}", title, url.display(), objection->problem));
    }
}

}  // namespace minictk::lockfile
