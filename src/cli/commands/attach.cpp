#include "toolkit/python/attach.hpp"

#include "cli/commands/commands.hpp"
#include "detect/python/python.hpp"

namespace minictk::cli {
namespace {

Option environment_option() {
    return {"ENVIRONMENT", "",
            "The venv or conda environment (default: the project's Python environment, or else .venv)"};
}

/// Returns the environment named on the command line, or else the project's environment, or else ./.venv.
sys::Path named_environment(const Call& call) {
    if (call.arguments.has("ENVIRONMENT")) return read_path(call, call.arguments.text("ENVIRONMENT"));
    Job job(read_inputs(call));
    job.find_project();
    return job.project && !job.project->python.empty() ? job.project->folder() / job.project->python
                                                       : ".venv";
}

/// Returns the given flags that decide what the attachment has. Those for sources are left out, since they
/// may hold passwords.
std::vector<std::string> choosing_flags(const Arguments& given) {
    std::vector<std::string> words;
    for (const auto& option : selection_options(false) + Options{cuda_option(), prefix_option()}) {
        for (const auto& value : given.list(option.key()))
            words.push_back(option.value.empty() ? option.key() : option.key() + '=' + value);
    }
    return words;
}

int run_attach(const Call& call) {
    auto inputs = read_inputs(call);
    const auto path = inputs.request.for_path = named_environment(call);
    CommandJob job(call, &Job::to_run, std::move(inputs));
    const auto folder = sys::text(std::filesystem::absolute(path).lexically_normal());
    const auto toolkit = toolkit::attach(job, choosing_flags(call.arguments));
    call.report(Json::object()
                    .set("environment", folder)
                    .set("version", toolkit.receipt.cuda.label())
                    .set("prefix", sys::text(toolkit.folder)),
                fmt::format("Attached CUDA {} to {}; its Python now needs no `minictk run`",
                            toolkit.receipt.cuda.label(), folder));
    return 0;
}

int run_detach(const Call& call) {
    const auto path = std::filesystem::absolute(named_environment(call)).lexically_normal();
    const auto python = detect::find_python(path, call.environment);
    if (!python)
        throw bad_usage(sys::text(path) + " is not a Python environment",
                        "name a venv or a conda environment");
    bool was_attached = false;
    for (const auto& folder : detect::package_folders(python->root))
        was_attached = toolkit::detach(folder) || was_attached;
    call.report(Json::object().set("environment", sys::text(path)).set("changed", was_attached),
                was_attached ? "Detached " + sys::text(path) : sys::text(path) + " is not attached");
    return 0;
}

}  // namespace

Command attach_command() {
    auto options = on_demand_options();
    std::erase_if(options, [](const Option& option) {
        return is_among(option.key(), {"--for", "--stubs", "--no-library-path"});
    });
    return {
        .name = "attach",
        .summary = "Give a Python environment the CUDA that it lacks, so that it works without minictk run",
        .examples = {"attach .venv"},
        .options = Options{environment_option()} + options,
        .run = run_attach};
}

Command detach_command() {
    return {.name = "detach",
            .summary = "Remove what minictk attach added to a Python environment",
            .examples = {"detach .venv"},
            .options = {environment_option()},
            .run = run_detach};
}

}  // namespace minictk::cli
