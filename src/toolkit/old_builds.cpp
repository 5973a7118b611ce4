#include <algorithm>

#include "spec/names.hpp"
#include "toolkit/toolkit.hpp"

// Many Makefiles, and older releases of Meson, do not record which headers a CUDA file used. They see no
// change of release, and would keep the old release's code and report success. All that they look at is
// whether an output is older than its source, so such outputs are given an early time.
namespace minictk::toolkit {
namespace {

namespace fs = std::filesystem;

/// 2 January 1980: before any source, and still a time that a zip file can hold.
constexpr std::chrono::seconds long_ago(315'619'200);
/// The search ends here, so that a project with a large data set is not held up.
constexpr std::size_t most_entries = 500'000;

/// True for hidden folders, other projects, toolkits, Python environments and CMake's build folders, which
/// record their headers.
bool is_left_alone(const sys::Path& folder) {
    return sys::text(folder.filename()).starts_with('.') ||
           std::ranges::any_of(
               std::array{"minictk.toml", "version.json", "pyvenv.cfg", "conda-meta", "CMakeCache.txt"},
               [&](const char* name) { return sys::is_present(folder / name); });
}

bool may_hold_cuda_code(const sys::Path& file) {
    const auto name = sys::text(file.filename());
    if (any_glob_matches({"*.o", "*.ptx", "*.cubin", "*.fatbin"}, name)) {
        return !sys::is_present(sys::Path(file) += ".d") &&
               !sys::is_present(sys::Path(file).replace_extension(".d"));
    }
    if (!sys::status(file).executable) return false;
    const auto elf = detect::elf_at(file).value_or(detect::Elf());
    return elf.has_kernels || std::ranges::any_of(elf.needed, [](const std::string& library) {
               return spec::is_drivers(library) || spec::is_toolkit_file(library);
           });
}

}  // namespace

void outdate_old_builds(const sys::Path& project, const Reporter& reporter) {
    const auto early =
        fs::file_time_type::clock::now() - (std::chrono::system_clock::now().time_since_epoch() - long_ago);
    std::vector<std::string> outdated;
    std::error_code unreadable;
    fs::recursive_directory_iterator at(project, fs::directory_options::skip_permission_denied, unreadable);
    for (std::size_t count = 0; at != end(at) && count < most_entries; at.increment(unreadable), ++count) {
        reporter.check();
        try {
            const auto status = sys::status(at->path());
            if (status.is_folder() && is_left_alone(at->path())) at.disable_recursion_pending();
            if (!status.is_file() || status.mtime <= long_ago.count() || !may_hold_cuda_code(at->path()))
                continue;
            std::error_code not_ours;
            fs::last_write_time(at->path(), early, not_ours);
            if (!not_ours) outdated.push_back(sys::text(at->path().lexically_relative(project)));
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a GPU's code, or a file that cannot be read
        }
    }
    std::ranges::sort(outdated);
    if (!outdated.empty())
        reporter.note("marked as out of date, since another CUDA may have built them: " +
                      join_some(outdated));
}

}  // namespace minictk::toolkit
