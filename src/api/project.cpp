#include "formats/project.hpp"

#include "api/api.hpp"
#include "api/locking.hpp"
#include "api/select.hpp"
#include "choose/names.hpp"
#include "choose/releases.hpp"
#include "model/limits.hpp"
#include "text/text.hpp"

namespace minictk {
namespace {

/// A project's file comes from whoever wrote the repository, so it may not have anything replaced outside it.
void require_prefix_inside(const Project& project) {
    const auto folder = sys::real_path(project.file.parent_path());
    const auto inside = sys::real_path(folder / project.prefix).lexically_relative(folder);
    if (!inside.empty() && inside != "." && *inside.begin() != "..") return;
    throw Error(ErrorKind::usage,
                fmt::format("the prefix '{}' of {} is not a folder inside the project",
                            sys::text(project.prefix), sys::text(project.file)),
                "name one that is; to use a toolkit elsewhere, set MINICTK_PREFIX or pass --prefix");
}

}  // namespace

Project ops::load_project(const sys::Path& file) {
    auto project = formats::read_project(sys::read_file(file, limits::mib), sys::text(file));
    project.file = std::filesystem::absolute(file);
    return project;
}

std::optional<Project> find_project(const std::filesystem::path& folder, const Observer& observer) {
    for (auto at = sys::real_path(folder);; at = at.parent_path()) {
        const auto file = at / formats::project_file_name;
        if (sys::is_present(file)) {
            if (sys::is_ours_or_roots(file)) return ops::load_project(file);
            Reporter(observer).warn(fmt::format(
                "ignoring {}, which is another user's; to use it, make it yours", sys::text(file)));
            return std::nullopt;
        }
        if (!at.has_relative_path()) return std::nullopt;
    }
}

std::filesystem::path Project::toolkit_folder() const {
    require_prefix_inside(*this);
    return file.parent_path() / prefix;
}

void check_project(const Project& project, const Settings& settings) {
    const auto& request = project.request;
    ops::in_session(settings, {}, [&](Session& session) { ops::check_versions(session, request); });
    // Only a product's manifest knows its further components.
    if (request.with.empty()) {
        for (const auto& name : choose::split_lists(request.components)) choose::read_name(name, {});
    }
    for (const auto& names : {project.platforms, request.target_platforms}) {
        for (const auto& name : choose::split_lists(names)) ops::platform_of(name);
    }
    require_prefix_inside(project);
}

void write_project(const Project& project, const Settings& settings) {
    check_project(project, settings);
    auto tidy = project;
    for (auto* list :
         {&tidy.request.components, &tidy.request.with, &tidy.request.target_platforms, &tidy.platforms})
        *list = choose::split_lists(*list);
    sys::write_file(tidy.file, formats::write_project(tidy));
}

}  // namespace minictk
