#include "cli/commands/commands.hpp"

namespace minictk::cli {
namespace {

int run_add_components(const Call& call) {
    CommandJob job(call, &Job::to_edit);
    const auto names = call.arguments.list("NAME");
    if (!job.location.is_projects()) {
        print_outcome(call, job, toolkit::add_components(job, names));
        return 0;
    }
    const auto synced = toolkit::edit_project(job, {.add = names, .with = job.request.with});
    const auto file = sys::text(job.project->file);
    const auto& request = job.project->request;
    call.report(
        Json::object().set("file", file).set("components", request.components).set("with", request.with),
        fmt::format("{} names {}, and {} is up to date", file, join(request.components, ", "),
                    sys::text(synced.toolkit.folder)));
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
            .options = own + fetch_options(),
            .run = run_add_components};
}

}  // namespace minictk::cli
