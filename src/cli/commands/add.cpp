#include "cli/commands/commands.hpp"
#include "cli/invocation/options.hpp"
#include "cli/invocation/project.hpp"

namespace minictk::cli {
namespace {

/// A project's toolkit follows its file, so the change has to be made there.
int print_lines(const Call& call, const Project& project) {
    auto request = project.request;
    if (request.components.empty()) request.components = {"mini"};
    auto json = Json::object().set("file", sys::text(project.file));
    std::string lines;
    const auto extend = [&](const char* key, std::vector<std::string>& list,
                            const std::vector<std::string>& more) {
        if (more.empty()) return;
        list = split(join(list, ","), ", \t\r\n");
        for (const auto& name : split(join(more, ","), ", \t\r\n")) {
            if (!is_among(name, list)) list.push_back(name);
        }
        json.set(key, list);
        lines += fmt::format("{} = [\"{}\"]\n", key, join(list, "\", \""));
    };
    extend("components", request.components, call.arguments.list("NAME"));
    extend("with", request.with, call.arguments.list("--with"));
    check_project({.file = project.file, .request = request}, read_settings(call));

    call.console.note(fmt::format("nothing was installed; put this in {}:", sys::text(project.file)));
    call.console.print(call.wants_json() ? json.dump() : lines);
    return 0;
}

int run_add_components(const Call& call) {
    if (const auto project = names_prefix(call) ? std::nullopt : project_here(call))
        return print_lines(call, *project);

    auto target = read_prefix(call);
    target.mode = Mode::add;
    auto settings = read_settings(call);
    const auto [version, platform, components] = Toolkit(target).list();
    Request request{.version = version,
                    .components = call.arguments.list("NAME"),
                    .with = call.arguments.list("--with"),
                    .host_platform = platform};
    // What is added is like what is there: from the same manifest, for the same targets, with the same files.
    for (const auto& component : components) {
        if (!component.target_platform.empty()) request.target_platforms.push_back(component.target_platform);
        request.files =
            request.files.empty() || request.files == component.file_set ? component.file_set : "all";
        if (component.product == "cuda" && component.release == version && settings.manifest_sha256.empty() &&
            settings.pins.empty())
            settings.manifest_sha256 = component.manifest_sha256;
    }
    print_outcome(call, install(request, target, settings, call.console.observer()), target);
    return 0;
}

}  // namespace

Command add_command() {
    const Options own{
        {"NAME", "", "Components, groups, or files that a build misses", Option::Count::at_least_one},
        {"--with", "PRODUCT=VERSION", "The release of another product that a name belongs to",
         Option::Count::repeated},
        prefix_option()};
    return {.name = "add",
            .summary = "Add components to a toolkit, from its own release",
            .examples = {"add cublas nvml.h", "add cudnn --with cudnn=9.x"},
            .options = own + source_options() + trust_options() + cache_options(),
            .run = run_add_components};
}

}  // namespace minictk::cli
