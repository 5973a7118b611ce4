#include "cli/commands/commands.hpp"

namespace minictk::cli {
namespace {

int add_to_project(const Call& call, const Intent& intent) {
    const auto& file = intent.project->file;
    const auto outcome = change_project(file, {.add = intent.request.components, .with = intent.request.with},
                                        intent.settings, call.console.observer());
    const auto request = find_project(file.parent_path()).value().request;
    if (call.wants_json()) {
        call.console.print(Json::object()
                               .set("file", sys::text(file))
                               .set("components", request.components)
                               .set("with", request.with));
    } else {
        call.console.summary(fmt::format("{} names {}, and {} is up to date", sys::text(file),
                                         join(request.components, ", "), sys::text(outcome.prefix)));
    }
    return 0;
}

int run_add_components(const Call& call) {
    auto intent = read_intent(call, Given::Purpose::mend);
    intent.request.components = call.arguments.list("NAME");
    intent.target.mode = Mode::add;
    if (intent.where == Origin::project) return add_to_project(call, intent);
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
            .summary = "Add components to the project, or to a toolkit from its own release",
            .examples = {"add cublas nvml.h", "add cudnn --with cudnn=9.x"},
            .options = own + source_options() + trust_options() + cache_options(),
            .run = run_add_components};
}

}  // namespace minictk::cli
