#include <algorithm>
#include <set>

#include "base/json/json.hpp"
#include "install/layout/generated.hpp"
#include "toolkit/builds/builds.hpp"
#include "toolkit/toolkit.hpp"

// A project with several releases goes back and forth between them, and may have a build folder for each.
// Which folder a command will use is not known, so every file that another release built is set back in time.
// A file gets its time back when its release is selected again, unless it has been rebuilt since.
namespace minictk::toolkit {
namespace {

/// How far a file's time is set back. A file that is older than a third of this span counts as already set
/// back.
constexpr std::chrono::years set_back(30);
/// Allows for file systems with coarse times, and for a file server whose clock is a little behind.
constexpr std::chrono::seconds clock_margin(5);

std::chrono::seconds now() {
    return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now().time_since_epoch());
}

/// The project's `.minictk/builds.json`.
struct Builds {
    std::string release;                             ///< the release selected last; empty if not known
    std::int64_t checked = 0;                        ///< that release built every file older than this time
    std::map<std::string, std::string> owners = {};  ///< the release that built each file which is set back
};

/// A record that cannot be read counts as empty, which only costs a rebuild.
Builds read_builds(const sys::Path& file) try {
    const auto json = JsonView::parse(sys::read_plain_file(file, limits::index_bytes), sys::text(file), {},
                                      most_searched_entries);
    json.require_format(1);
    Builds builds{.release = json.string_at("release"), .checked = json.at("checked").integer()};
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
    auto json = Json::object().set("format", 1).set("release", builds.release).set("checked", builds.checked);
    sys::write_file(file, json.set("set_back", std::move(owners)).dump());
}

/// Adds `shift` to the file's time, and returns whether that was allowed.
bool shift_time(const sys::Path& file, std::chrono::years shift) {
    std::error_code error;
    const auto time = std::filesystem::last_write_time(file, error);
    if (!error) std::filesystem::last_write_time(file, time + shift, error);
    return !error;
}

bool is_set_back(std::int64_t mtime) {
    return mtime > long_ago.count() && now() - std::chrono::seconds(mtime) > set_back / 3;
}

/// Returns the release that the compiler stamped into the file, or several releases joined by spaces. Returns
/// nothing for a file with no stamp, such as a cubin, or an object that was compiled without the toolkit's
/// headers.
std::optional<std::string> stamped_release(const sys::Path& path) {
    constexpr std::size_t overlap = 64;  // longer than a stamp, so that no stamp is lost between two reads
    sys::File file(path, sys::File::Access::read);
    std::set<std::string> releases;
    std::string buffer(limits::mib, '\0');
    for (std::uint64_t offset = 0, size = file.size(); offset < size; offset += buffer.size() - overlap) {
        const std::string_view bytes(buffer.data(), file.read_at(offset, buffer));
        const std::boyer_moore_horspool_searcher stamp(layout::build_stamp.begin(),
                                                       layout::build_stamp.end());
        for (auto at = bytes.begin(); (at = std::search(at, bytes.end(), stamp)) != bytes.end();) {
            at += layout::build_stamp.size();
            const auto end = std::find(at, bytes.end(), '\0');
            if (end != bytes.end() && Version::parse({at, end})) releases.emplace(at, end);
        }
    }
    return releases.empty() ? std::nullopt : std::optional(join({releases.begin(), releases.end()}, " "));
}

/// Returns the release that a folder on this path is named after, as in build/12.4.1 or build-12.4. Returns
/// an empty string if there is no such folder.
std::string release_named_in(const std::string& path, const std::vector<Version>& releases) {
    for (const auto& folder : split(lowercase(path.substr(0, path.rfind('/') + 1)), "/")) {
        for (const auto& release : releases) {
            const auto minor = release.first(2).label();
            if (folder == release.label() || folder == minor || glob_matches("*build*" + minor + '*', folder))
                return release.label();
        }
    }
    return {};
}

/// Sets back the files that `release` did not build, and records which release built them. A file is left
/// alone if its folder is named after the release that built it, so that builds in such folders can run side
/// by side.
void set_back_others(Job& job, const Version& release, Builds& builds) {
    const auto& project = job.location.project;
    std::vector<Version> releases{release};
    for (const auto& listed : job.listed_releases()) releases.push_back(listed.release);
    releases.push_back(Version::parse(builds.release).value_or(release));
    std::erase_if(releases, [](const Version& one) { return one.numbers().size() < 2; });
    std::vector<std::string> outdated;
    for_each_project_file(job.location, job.reporter, [&](const ProjectFile& file) {
        const bool is_new = file.mtime >= builds.checked;
        if ((!is_new && builds.release == release.label()) || is_set_back(file.mtime) ||
            !may_hold_cuda_code(file.path))
            return;
        const auto path = sys::text(file.path.lexically_relative(project));
        const auto key = sys::on_windows ? replace_all(path, "\\", "/") : path;
        const auto folders = release_named_in(key, releases);
        // Only the stamp is reliable: a shell, or a command that is still running, may be using a different
        // release from the release selected last.
        const auto owner = (is_new ? stamped_release(file.path) : std::nullopt)
                               .value_or(folders.empty() ? builds.release : folders);
        if (owner == (folders.empty() ? release.label() : folders) || !shift_time(file.path, -set_back))
            return;
        outdated.push_back(path);
        if (is_plain_text(key)) builds.owners[key] = folders.empty() ? owner : "";
    });
    report_outdated(outdated, job.reporter);
}

}  // namespace

void note_release_in_use(Job& job, const Version& release) try {
    const auto& project = job.location.project;
    const auto record = project / state_folder / "builds.json";
    // A project that has only ever used its default release needs no record.
    const auto usual = sys::is_present(record) ? release : job.default_release().release;
    if ((!sys::is_present(record) && usual == release) || !make_state_folder(project)) return;
    const auto turn =
        sys::FileLock::acquire(project / state_folder / "builds.lock", sys::FileLock::Kind::transient,
                               job.reporter, prefix::waiting_note(project));
    auto builds = sys::is_present(record) ? read_builds(record) : Builds{usual.label()};
    // If minictk.toml lists only one release, the project's built files have no stamps to look for.
    if (builds.release == release.label() && job.project->versions.size() == 1) return;

    const auto start = now() - clock_margin;
    std::erase_if(builds.owners, [&](const auto& owner) {
        return !is_set_back(sys::status(project / sys::native(owner.first)).mtime);
    });
    set_back_others(job, release, builds);
    builds.release = release.label();
    builds.checked = start.count();
    // The record is written before any time is restored, so that a run which is killed here causes extra
    // rebuilding, and never a missed rebuild.
    write_builds(record, builds);
    for (const auto& [path, owner] : builds.owners) {
        if (owner == builds.release) shift_time(project / sys::native(path), set_back);
    }
} catch (const Error& error) {
    // File errors are ignored, because nothing can be built in a read-only checkout either.
    if (!is_about_a_file(error)) throw;
}

}  // namespace minictk::toolkit
