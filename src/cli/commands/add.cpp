#include "cli/commands/commands.hpp"

namespace minictk::cli {
namespace {

int run_add_components(const Call& call) {
    const auto names = call.arguments.list("NAME");
    if (names.empty() && !call.arguments.has("--with"))
        throw bad_usage("nothing to add", "name a component or a file, such as cublas" |
                                              hint::set("name another product with {}", "--with"));
    CommandJob job(call, &Job::to_edit);
    if (!job.location.is_projects()) {
        print_outcome(call, job, toolkit::add_components(job, names));
        return 0;
    }
    const auto synced = toolkit::edit_project(job, {.add = names, .with = job.request.with});
    const auto file = sys::text(job.project->file);
    const auto& request = job.project->request;
    auto items = request.components;
    items.insert(items.end(), request.with.begin(), request.with.end());
    call.report(
        Json::object().set("file", file).set("components", request.components).set("with", request.with),
        fmt::format("{} names {}, and {} is up to date", file, join(items, ", "),
                    sys::text(synced.toolkit.folder)));
    return 0;
}

}  // namespace

Command add_command() {
    const Options own{
        {"NAME", "", "Components, groups, or the files or error that a build reports",
         Option::Count::repeated},
        {"--with", "PRODUCT=VERSION", "Another product, or another release of it", Option::Count::repeated},
        prefix_option()};
    return {.name = "add",
            .summary = "Add components to the project, or to a toolkit from its own release",
            .examples = {"add cublas nvml.h", "add --with cudnn=9.x"},
            .options = own + fetch_options(),
            .run = run_add_components};
}

}  // namespace minictk::cli
