#include <algorithm>
#include <deque>
#include <set>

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

}  // namespace

void outdate_old_builds(const Location& location, const Reporter& reporter) {
    const auto now = fs::file_time_type::clock::now();
    const auto early = now - (std::chrono::system_clock::now().time_since_epoch() - long_ago);
    std::vector<std::string> outdated;
    struct Entry {
        sys::Path path;
        bool is_cmakes = false;  ///< it lies in a build folder of CMake's
    };
    std::deque<Entry> left{{location.project}};
    std::set<sys::Path> searched;
    for (std::size_t count = 0; !left.empty() && count < most_entries; ++count, left.pop_front()) {
        reporter.check();
        const auto& [path, is_cmakes] = left.front();
        try {
            const auto status = sys::status(path);
            if (!status.is_file()) {
                if ((count > 0 && !is_searched(path, status.is_link(), location)) ||
                    !searched.insert(sys::real_path(path)).second)
                    continue;
                const bool has_cache = is_cmakes || sys::is_present(path / "CMakeCache.txt");
                for (const auto& name : sys::list(sys::real_path(path)))
                    left.push_back({path / sys::native(name), has_cache});
            } else if (status.mtime > long_ago.count() &&
                       (is_cmakes ? is_stamp_of_external_project(path) : may_hold_cuda_code(path))) {
                std::error_code not_ours;
                fs::last_write_time(path, is_cmakes ? now : early, not_ours);
                if (!not_ours) outdated.push_back(sys::text(path.lexically_relative(location.project)));
            }
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a GPU's code, or what cannot be read
        }
    }
    std::ranges::sort(outdated);
    if (!outdated.empty())
        reporter.note("marked as out of date, since another CUDA may have built them: " +
                      join_some(outdated));
}

}  // namespace minictk::toolkit
