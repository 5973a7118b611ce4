#include "base/errors.hpp"
#include "base/sys/file.hpp"
#include "base/sys/folder.hpp"
#include "project/file.hpp"
#include "spec/machine.hpp"
#include "spec/names.hpp"

// Finding a project, and what its values mean.
namespace minictk::project {

std::optional<sys::Path> find_file(const sys::Path& folder) {
    // Search upwards from the real path, and then from the path as written. The second search finds the
    // project when its build folder is a link to somewhere outside it.
    for (auto at : {sys::real_path(folder), std::filesystem::absolute(folder).lexically_normal()}) {
        while (at.has_relative_path() && !sys::is_present(at / file_name)) at = at.parent_path();
        const auto file = sys::real_path(at) / file_name;
        if (!sys::is_present(file)) continue;
        if (sys::has_trusted_owner(file, folder)) return file;
        throw failed(
            fmt::format("{} belongs to another user, who is neither root nor the owner of the working folder",
                        sys::text(file)),
            hint::because(
                "that file chooses the programs that minictk runs",
                Hint("take ownership of it if you trust it") | "work in a folder outside that project"));
    }
    return std::nullopt;
}

Project load(const sys::Path& file) {
    return parse(sys::read_plain_file(file, limits::mib), std::filesystem::absolute(file));
}

spec::Origin Project::origin(const std::string& key, const std::string& item) const {
    for (const auto& place : {key + ' ' + item, key}) {
        if (!lines.contains(place)) continue;
        return {lines.at(place) == 0 ? "" : fmt::format("{}, line {}", sys::text(file), lines.at(place))};
    }
    return {};
}

std::vector<Platform> Project::hosts() const {
    return origin("platforms").within([&] { return spec::platforms_named(platforms); });
}

Machine Project::machine(const Settings& settings, Platform platform) const {
    auto machine = spec::machine_named(settings.gpus, settings.driver, platform);
    if (machine.gpus.empty())
        machine.gpus = origin("gpus").within([&] { return spec::machine_named(gpus, "", {}).gpus; });
    return machine;
}

spec::Spec Project::spec(const formats::Pins& known_pins) const {
    auto whole = request;
    if (!python.empty()) {
        const auto more = from_python.value_or(Request{.components = {"cuda_nvcc"}});
        if (whole.version.empty()) whole.version = more.version;
        whole.components.insert(whole.components.end(), more.components.begin(), more.components.end());
        whole.with.insert(whole.with.end(), more.with.begin(), more.with.end());
    }
    if (whole.version.empty()) {
        throw origin("python").locate(
            bad_usage(fmt::format("neither {} nor a Python lock file beside it has a package for CUDA",
                                  sys::text(python)),
                      R"(create the Python environment first, or add a line such as cuda = "12.8")"));
    }
    auto parsed = spec::parse(whole, known_pins, [&](const std::string& key, const std::string& item) {
        return python.empty() || lines.contains(key + ' ' + item) ? origin(key, item) : origin("python");
    });
    origin("exclude").within([&] { spec::exclusions(exclude); });
    parsed.hosts = hosts();
    return parsed;
}

/// The prefix must be inside the project. `minictk.toml` comes from whoever wrote the repository, so it must
/// not be able to make minictk replace files elsewhere.
sys::Path Project::own_folder() const {
    const auto real = sys::real_path(folder());
    const auto text = sys::text(prefix);
    // No shell reads the file, so ~, $HOME or %USERPROFILE% would become a folder of that name.
    const bool is_for_a_shell =
        text.starts_with('~') || text.starts_with('%') || text.find('$') != std::string::npos;
    const auto inside = RelativePath::problem(replace_all(replace_all("_/" + text, "\\", "/"), "..", "_"))
                            ? sys::Path()
                            : sys::real_path(real / prefix).lexically_relative(real);
    if (!is_for_a_shell && !inside.empty() && inside != "." && *inside.begin() != "..") return real / inside;
    throw origin("prefix").locate(
        {ErrorKind::usage,
         fmt::format("the prefix '{}' is not a folder inside the project", text.substr(0, 200)),
         "name a folder in the project, with no ~ or variable; to use a toolkit elsewhere, set "
         "MINICTK_PREFIX"});
}

}  // namespace minictk::project
