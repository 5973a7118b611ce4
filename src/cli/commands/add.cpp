#include "cli/commands/commands.hpp"

namespace minictk::cli {
namespace {

/// A project's toolkit follows its file, so the change has to be made there.
int print_lines(const Call& call, const Intent& intent, const Project& project) {
    auto request = project.request;
    request.components = with_components(project, intent.request.components);
    request.with = extended(request.with, intent.request.with);
    check_project({.file = project.file, .request = request}, intent.settings);
    auto json = Json::object().set("file", sys::text(project.file)).set("components", request.components);
    auto lines = toml_line("components", request.components) + '\n';
    if (!intent.request.with.empty()) {
        json.set("with", request.with);
        lines += toml_line("with", request.with) + '\n';
    }
    call.console.note(fmt::format("nothing was installed; put this in {}:", sys::text(project.file)));
    call.console.print(call.wants_json() ? json.dump() : lines);
    return 0;
}

int run_add_components(const Call& call) {
    auto intent = read_intent(call, Given::Purpose::mend);
    intent.request.components = call.arguments.list("NAME");
    intent.target.mode = Mode::add;
    if (intent.where == Origin::project) return print_lines(call, intent, *intent.project);
    print_outcome(call,
                  add_components(intent.request, intent.target, intent.settings, call.console.observer()),
                  intent.target);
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
