#pragma once

#include <chrono>
#include <functional>

#include "toolkit/job.hpp"

// Many Makefiles, and older releases of Meson, do not record which of CUDA's headers a file used. They do not
// notice a change of release, and would keep the old release's code and report success. They only check
// whether an output is older than its source, so minictk backdates their outputs to force a rebuild.
namespace minictk::toolkit {

/// Backdates the project's built files, where their build would not notice that the project has moved to
/// another release.
void outdate_old_builds(const Job& job, const Location& location);
/// Records that the job's project is about to be built with this release. The files that another release has
/// built are marked as out of date until that release is selected again.
void note_release_in_use(Job& job, const Version& release);

// The rest of this file is shared by the two functions above.

/// 2 January 1980: before any source, and still a time that a zip file can hold.
inline constexpr std::chrono::seconds long_ago(315'619'200);
/// The search for built files stops after this many entries, so that a project with a large data set is not
/// slowed down.
inline constexpr std::size_t most_searched_entries = 500'000;

struct ProjectFile {
    sys::Path path;
    bool is_cmakes = false;  ///< it is inside a CMake build folder
    std::int64_t mtime = 0;
};
/// Calls `visit` with each file in the project's folder that is newer than `long_ago`.
void for_each_project_file(const Location& location, const Reporter& reporter,
                           const std::function<void(const ProjectFile&)>& visit);
bool may_hold_cuda_code(const sys::Path& file);
void report_outdated(std::vector<std::string> paths, const Reporter& reporter);

}  // namespace minictk::toolkit
