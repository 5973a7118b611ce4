#include "project/project.hpp"

#include "base/errors.hpp"
#include "base/reporter.hpp"
#include "base/sys/file.hpp"
#include "base/sys/folder.hpp"
#include "resolve/components.hpp"
#include "spec/names.hpp"
#include "spec/releases.hpp"

namespace minictk {

Project intent::load_project(const sys::Path& file) {
    return formats::read_project(sys::read_plain_file(file, limits::mib), std::filesystem::absolute(file));
}

void intent::check_values(const Project& project, const formats::Pins& pins) {
    using formats::using_key;
    const auto& request = project.request;
    using_key(project, "cuda", [&] { choose::release_version(cuda_product, request.version, pins); });
    using_key(project, "with", [&] { choose::products_named(request.with, pins); });
    using_key(project, "files", [&] { choose::file_set_named(request.files); });
    using_key(project, "exclude", [&] { choose::exclusions(project.exclude); });
    const auto hosts =
        using_key(project, "platforms", [&] { return choose::platforms_named(project.platforms); });
    using_key(project, "target-platforms", [&] {
        choose::platforms_named(request.target_platforms);
        for (const auto host : hosts) choose::targets_of(host, hosts, request.target_platforms);
    });
}

std::optional<Project> find_project(const std::filesystem::path& folder, const Observer& /*observer*/) {
    // The second way up is for a build folder that is a link to outside its project.
    for (auto at : {sys::real_path(folder), std::filesystem::absolute(folder).lexically_normal()}) {
        while (at.has_relative_path() && !sys::is_present(at / formats::project_file_name))
            at = at.parent_path();
        const auto file = sys::real_path(at) / formats::project_file_name;
        if (!sys::is_present(file)) continue;
        if (sys::has_trusted_owner(file, folder)) return intent::load_project(file);
        throw failed(
            fmt::format("{} belongs to another user than you, root or the owner of the working folder",
                        sys::text(file)),
            hint::because("it chooses the programs that minictk runs",
                          Hint("make it yours if you trust it") | "work in a folder outside it"));
    }
    return std::nullopt;
}

/// A project's file comes from whoever wrote the repository, so it may not have anything replaced outside it.
std::filesystem::path Project::toolkit_folder() const {
    const auto folder = sys::real_path(file.parent_path());
    const auto text = sys::text(prefix);
    // No shell reads the file, so ~, $HOME or %USERPROFILE% would become a folder of that name.
    const bool is_for_a_shell =
        text.starts_with('~') || text.starts_with('%') || text.find('$') != std::string::npos;
    const auto inside = RelativePath::problem(replace_all(replace_all("_/" + text, "\\", "/"), "..", "_"))
                            ? sys::Path()
                            : sys::real_path(folder / prefix).lexically_relative(folder);
    if (!is_for_a_shell && !inside.empty() && inside != "." && *inside.begin() != "..")
        return file.parent_path() / prefix;
    throw formats::blame(
        *this, "prefix",
        {ErrorKind::usage,
         fmt::format("the prefix '{}' is not a folder inside the project", text.substr(0, 200)),
         "name one that is, with no ~ or variable; to use a toolkit elsewhere, set MINICTK_PREFIX"});
}

}  // namespace minictk
