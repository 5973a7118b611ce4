#include "cli/commands/commands.hpp"

namespace minictk::cli {
namespace {

/// Whether the command is a program that links CUDA's libraries. That matters only in an active Python
/// environment.
bool links_cuda(const std::string& command, const Variables& environment) try {
    const bool is_active = environment.contains("VIRTUAL_ENV") || environment.contains("CONDA_PREFIX");
    const auto program = is_active ? sys::find_program(command, environment) : std::nullopt;
    return program && !detect::Loader(environment)
                           .nvidia_libraries(sys::real_path(*program), [](const auto&) { return true; })
                           .empty();
} catch (const Error&) {
    return false;
}

int run_run(const Call& call) {
    CommandJob job(call, &Job::to_run);
    auto toolkit = toolkit::use_toolkit(job);
    const auto words = call.arguments.list("COMMAND");
    const auto activation = activate(call, job, toolkit, links_cuda(words.front(), call.environment));
    const auto environment = activation.applied_to(call.environment);
    const auto program = sys::find_program(words.front(), environment);
    if (!program) {
        throw failed(fmt::format("cannot find the program '{}' in the toolkit or on PATH", words.front()),
                     "check its name" | hint::add_component("COMPONENT"));
    }
    const auto& first = activation.edits.front().front;
    if (is_among(words.front(), {"nvcc", "nvcc.exe"}) &&
        program->parent_path() != sys::native(first.front())) {
        throw failed(fmt::format("the toolkit has no nvcc, and {} belongs to another CUDA installation",
                                 sys::text(*program)),
                     hint::add_component("nvcc"));
    }
    // uv makes environments that have no pip, and another Python's pip would install packages somewhere else.
    if (const auto* needs = job.facts.needs(); needs != nullptr && needs->python && first.size() > 1 &&
                                               is_among(words.front(), {"pip", "pip3"}) &&
                                               !is_among(sys::text(program->parent_path()), first)) {
        throw failed(fmt::format("{} has no pip, and {} belongs to another Python",
                                 sys::text(needs->python->root), sys::text(*program)),
                     "use `uv pip` in its place, or first run `python -m ensurepip --default-pip` there");
    }
    for (const auto& lease : toolkit.leases) lease.keep_across_exec();
    return sys::run_instead(*program, {words.begin() + 1, words.end()}, environment);
}

}  // namespace

Command run_command() {
    return {.name = "run",
            .summary = "Run a command in the toolkit's environment",
            .examples = {"run -- nvcc kernel.cu", "run -p ~/cuda-12 -- cmake -B build",
                         "run --cuda 12.8 -c nvcc -- nvcc kernel.cu",
                         "run --for .venv -- pip install --no-build-isolation ."},
            .options = on_demand_options() +
                       Options{{"COMMAND", "", "The program to run and its arguments, after --",
                                Option::Count::at_least_one}},
            .run = run_run};
}

}  // namespace minictk::cli
