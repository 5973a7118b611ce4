#include <algorithm>
#include <deque>
#include <set>

#include "base/sys/folder.hpp"
#include "spec/names.hpp"
#include "toolkit/builds/builds.hpp"

namespace minictk::toolkit {
namespace {

namespace fs = std::filesystem;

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

/// Returns true for the configure stamp of a CMake ExternalProject. CMake records every header, so its
/// outputs need no backdating, but it enters an ExternalProject again only when this stamp is new. Backdating
/// the build stamp instead would not work, because Ninja would not notice.
bool is_stamp_of_external_project(const sys::Path& file) {
    return sys::text(file.parent_path().filename()).ends_with("-stamp") &&
           sys::text(file).ends_with("-configure");
}

}  // namespace

bool may_hold_cuda_code(const sys::Path& file) {
    if (any_glob_matches({"*.o", "*.a", "*.ptx", "*.cubin", "*.fatbin"}, sys::text(file.filename())))
        return true;
    if (!sys::status(file).executable) return false;
    const auto elf = detect::elf_at(file).value_or(detect::Elf());
    return elf.has_kernels || std::ranges::any_of(elf.needed, [](const std::string& library) {
               return spec::is_drivers(library) || spec::is_toolkit_file(library);
           });
}

void for_each_project_file(const Location& location, const Reporter& reporter,
                           const std::function<void(const ProjectFile&)>& visit) {
    std::deque<ProjectFile> left{{location.project}};
    std::set<sys::Path> searched;
    for (std::size_t count = 0; !left.empty() && count < most_searched_entries; ++count, left.pop_front()) {
        reporter.check();
        auto& [path, is_cmakes, mtime] = left.front();
        try {
            const auto status = sys::status(path);
            mtime = status.mtime;
            if (status.is_file()) {
                if (mtime > long_ago.count()) visit(left.front());
                continue;
            }
            if ((count > 0 && !is_searched(path, status.is_link(), location)) ||
                !searched.insert(sys::real_path(path)).second)
                continue;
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

void outdate_old_builds(const Job& job, const Location& location) {
    const auto now = fs::file_time_type::clock::now();
    const auto early = now - (std::chrono::system_clock::now().time_since_epoch() - long_ago);
    // If the project lists several releases, the old default's toolkit may stay in place, and then CMake does
    // not notice the change either.
    const bool cmake_notices = !job.project || job.project->versions.size() == 1;
    std::vector<std::string> outdated;
    for_each_project_file(location, job.reporter, [&](const ProjectFile& file) {
        const bool is_stamp = file.is_cmakes && is_stamp_of_external_project(file.path);
        if (!is_stamp && ((file.is_cmakes && cmake_notices) || !may_hold_cuda_code(file.path))) return;
        std::error_code not_ours;
        fs::last_write_time(file.path, is_stamp ? now : early, not_ours);
        if (!not_ours) outdated.push_back(sys::text(file.path.lexically_relative(location.project)));
    });
    report_outdated(outdated, job.reporter);
}

}  // namespace minictk::toolkit
