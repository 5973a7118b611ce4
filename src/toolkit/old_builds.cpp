#include <algorithm>
#include <deque>
#include <set>

#include "base/json/json.hpp"
#include "spec/names.hpp"
#include "toolkit/toolkit.hpp"

// Many Makefiles, and older releases of Meson, do not record which of CUDA's headers a file used. They see no
// change of release, and would keep the old release's code and report success. All that they look at is
// whether an output is older than its source, so their outputs are given an early time.
namespace minictk::toolkit {
namespace {

namespace fs = std::filesystem;

/// 2 January 1980: before any source, and still a time that a zip file can hold.
constexpr std::chrono::seconds long_ago(315'619'200);
/// The search ends here, so that a project with a large data set is not held up.
constexpr std::size_t most_entries = 500'000;

/// Whether to look into a folder, or into the folder that a link leads to.
bool is_searched(const sys::Path& folder, bool is_link, const Location& location) {
    const auto name = lowercase(sys::text(folder.filename()));
    if ((is_link || name.starts_with('.')) && !any_glob_matches({"*build*", "obj", "out", "output"}, name))
        return false;
    const auto has = [&](const char* file) { return sys::is_present(folder / file); };
    return !has("minictk.toml") && !has(".minictk") && !has("bin/nvcc") && !has("pyvenv.cfg") &&
           !has("conda-meta") && !sys::is_same(folder, location.cache) &&
           !sys::is_same(folder, location.read_only_cache);
}

/// CMake records every header, so it needs no help, except to look into an ExternalProject again. It does
/// that when this stamp is new; Ninja would not notice an early time on the stamp of the build itself.
bool is_stamp_of_external_project(const sys::Path& file) {
    return sys::text(file.parent_path().filename()).ends_with("-stamp") &&
           sys::text(file).ends_with("-configure");
}

bool may_hold_cuda_code(const sys::Path& file) {
    if (any_glob_matches({"*.o", "*.a", "*.ptx", "*.cubin", "*.fatbin"}, sys::text(file.filename())))
        return true;
    if (!sys::status(file).executable) return false;
    const auto elf = detect::elf_at(file).value_or(detect::Elf());
    return elf.has_kernels || std::ranges::any_of(elf.needed, [](const std::string& library) {
               return spec::is_drivers(library) || spec::is_toolkit_file(library);
           });
}

/// A file in the project's folder.
struct Found {
    sys::Path path;
    bool is_cmakes = false;  ///< it is inside a build folder of CMake's
};

/// Calls `visit` with each file of the project that is not yet dated `long_ago`, and with the file's time.
/// Folders whose names match one of the `skipped` patterns are left out.
void for_each_file(const Location& location, const std::vector<std::string>& skipped,
                   const Reporter& reporter,
                   const std::function<void(const Found&, std::int64_t mtime)>& visit) {
    std::deque<Found> left{{location.project}};
    std::set<sys::Path> searched;
    for (std::size_t count = 0; !left.empty() && count < most_entries; ++count, left.pop_front()) {
        reporter.check();
        const auto& [path, is_cmakes] = left.front();
        try {
            const auto status = sys::status(path);
            if (status.is_file()) {
                if (status.mtime > long_ago.count()) visit(left.front(), status.mtime);
                continue;
            }
            const bool is_wanted = count == 0 || (!any_glob_matches(skipped, sys::text(path.filename())) &&
                                                  is_searched(path, status.is_link(), location));
            if (!is_wanted || !searched.insert(sys::real_path(path)).second) continue;
            const bool has_cache = is_cmakes || sys::is_present(path / "CMakeCache.txt");
            for (const auto& name : sys::list(sys::real_path(path)))
                left.push_back({path / sys::native(name), has_cache});
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a GPU's code, or what cannot be read
        }
    }
}

void report_outdated(std::vector<std::string> paths, const Reporter& reporter) {
    std::ranges::sort(paths);
    if (!paths.empty())
        reporter.note("marked as out of date, since another CUDA may have built them: " + join_some(paths));
}

// A project with several releases goes back and forth between them, and may have a build folder for each.
// Which folder a command will use is not known, so all that the last release built is set back in time. Those
// times are restored when that release is selected again, unless the files have been rebuilt since.

/// How far a file is set back. A file that is older than a third of this counts as set back already.
constexpr std::chrono::years set_back(30);

/// The project's `.minictk/builds.json`. Losing it only costs a rebuild.
struct Builds {
    std::string release;                        ///< the last that was selected; empty if that is not known
    std::map<std::string, std::string> owners;  ///< the release that built each file which is set back
};

Builds read_builds(const sys::Path& file) try {
    const auto json =
        JsonView::parse(sys::read_plain_file(file, limits::index_bytes), sys::text(file), {}, most_entries);
    json.require_format(1);
    Builds builds{.release = json.string_at("release")};
    for (const auto& [path, release] : json.at("set_back").members()) {
        if (!RelativePath::problem(path)) builds.owners[path] = release.string();
    }
    return builds;
} catch (const Error&) {
    return {};
}

void write_builds(const sys::Path& file, const Builds& builds) {
    auto owners = Json::object();
    for (const auto& [path, release] : builds.owners) owners.set(path, release);
    sys::write_file(file, Json::object()
                              .set("format", 1)
                              .set("release", builds.release)
                              .set("set_back", std::move(owners))
                              .dump());
}

/// Adds `shift` to the file's time, and returns whether that was allowed.
bool shift_time(const sys::Path& file, std::chrono::years shift) {
    std::error_code error;
    const auto time = fs::last_write_time(file, error);
    if (!error) fs::last_write_time(file, time + shift, error);
    return !error;
}

bool is_set_back(std::int64_t mtime) {
    const auto age = std::chrono::system_clock::now().time_since_epoch() - std::chrono::seconds(mtime);
    return mtime > long_ago.count() && age > set_back / 3;
}

}  // namespace

void outdate_old_builds(const Job& job, const Location& location) {
    const auto now = fs::file_time_type::clock::now();
    const auto early = now - (std::chrono::system_clock::now().time_since_epoch() - long_ago);
    // With several releases, the old default may not be retired, and then CMake notices nothing either.
    const bool cmake_notices = !job.project || job.project->versions.size() == 1;
    std::vector<std::string> outdated;
    for_each_file(location, {}, job.reporter, [&](const Found& file, std::int64_t /*mtime*/) {
        const bool is_stamp = file.is_cmakes && is_stamp_of_external_project(file.path);
        if (!is_stamp && ((file.is_cmakes && cmake_notices) || !may_hold_cuda_code(file.path))) return;
        std::error_code not_ours;
        fs::last_write_time(file.path, is_stamp ? now : early, not_ours);
        if (!not_ours) outdated.push_back(sys::text(file.path.lexically_relative(location.project)));
    });
    report_outdated(outdated, job.reporter);
}

void note_release_in_use(Job& job, const Version& release) try {
    const auto& project = job.location.project;
    const auto record = project / state_folder / "builds.json";
    // A project that has only ever used its default release needs no record.
    const auto last = [&] {
        const auto usual = sys::is_present(record) ? ListedRelease() : job.default_release();
        return usual.release == Version() ? read_builds(record) : Builds{usual.release.label()};
    };
    if (last().release == release.label() || !make_state_folder(project)) return;
    const auto turn =
        sys::FileLock::acquire(project / state_folder / "builds.lock", sys::FileLock::Kind::transient,
                               job.reporter, prefix::waiting_note(project));
    auto builds = last();
    const auto previous = std::exchange(builds.release, release.label());
    if (previous == builds.release) return;

    // A folder that is named after a release, such as build/12.4.1 or build-12.4, belongs to that release.
    std::vector<std::string> named;
    const auto add_name = [&](const Version& one) { named.push_back('*' + one.first(2).label() + '*'); };
    add_name(release);
    if (const auto version = Version::parse(previous)) add_name(*version);
    for (const auto& listed : job.listed_releases()) {
        if (listed.release.numbers().size() > 1) add_name(listed.release);
    }
    std::erase_if(builds.owners, [&](const auto& owner) {
        return !is_set_back(sys::status(project / sys::native(owner.first)).mtime);
    });
    std::vector<std::string> outdated;
    for_each_file(job.location, named, job.reporter, [&](const Found& file, std::int64_t mtime) {
        if (is_set_back(mtime) || !may_hold_cuda_code(file.path) || !shift_time(file.path, -set_back)) return;
        const auto& path = outdated.emplace_back(file.path.lexically_relative(project).generic_string());
        if (is_plain_text(path)) builds.owners[path] = previous;
    });
    report_outdated(outdated, job.reporter);
    // The record comes first, so that a run which is killed here leaves too much to rebuild, never too
    // little.
    write_builds(record, builds);
    for (const auto& [path, owner] : builds.owners) {
        const auto file = project / sys::native(path);
        if (owner == builds.release && is_set_back(sys::status(file).mtime)) shift_time(file, set_back);
    }
} catch (const Error& error) {
    // In a checkout that cannot be written to, nothing is built either.
    if (!is_about_a_file(error)) throw;
}

}  // namespace minictk::toolkit
