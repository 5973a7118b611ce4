#include "base/sys/file.hpp"
#include "base/sys/folder.hpp"
#include "cli/commands/commands.hpp"

namespace minictk::cli {
namespace {

/// A shared project has a folder for each release, named PROJECT-RELEASE, and CMake goes on building with the
/// one that it was configured with.
void refuse_other_release(const std::vector<std::string>& words, const sys::Path& entry) {
    const auto name = sys::text(entry.filename());
    const auto dash = name.find('-');
    if (!is_among(sys::text(sys::native(words.front()).stem()), {"cmake", "ctest", "make", "ninja"}) ||
        is_among("--fresh", words) || is_among("-E", words))
        return;
    auto folders = words;
    if (std::ranges::none_of(words, [](const auto& word) { return word.starts_with("-B"); }))
        folders.emplace_back(".");
    for (auto& folder : folders) {
        if (folder.starts_with("-B") || folder.starts_with("-C")) folder.erase(0, 2);
        const auto file = sys::native(folder) / "CMakeCache.txt";
        std::error_code ignored;
        // FetchCudaToolkit.cmake, which makes `minictk-files`, follows a change of release by itself.
        if (folder.empty() || !std::filesystem::is_regular_file(file, ignored) ||
            sys::is_present(file.parent_path() / "minictk-files"))
            continue;
        const auto text = sys::read_file(file, sys::status(file).size);
        const auto at = text.find('/' + name.substr(0, dash + 1));
        if (at == std::string::npos || text.find('/' + name + '/') == at) continue;
        const auto release = at + dash + 2;
        throw failed(
            fmt::format("CMake configured '{}' with CUDA {}, and the project now has {}", folder,
                        text.substr(release, text.find('/', release) - release), name.substr(dash + 1)),
            "configure it again with `cmake --fresh`, or keep a build folder for each release");
    }
}

int run_run(const Call& call) {
    CommandJob job(call, &Job::to_run);
    auto toolkit = toolkit::use_toolkit(job);
    const auto activation = activate(call, job, toolkit);
    const auto environment = activation.applied_to(call.environment);
    const auto words = call.arguments.list("COMMAND");
    const auto program = sys::find_program(words.front(), environment);
    if (!program) {
        throw failed(fmt::format("cannot find the program '{}' in the toolkit or on PATH", words.front()),
                     "check its name" | hint::add_component("COMPONENT"));
    }
    const auto& first = activation.edits.front().front;
    if (is_among(words.front(), {"nvcc", "nvcc.exe"}) &&
        program->parent_path() != sys::native(first.front())) {
        throw failed(fmt::format("the toolkit has no nvcc, and {} is another CUDA's", sys::text(*program)),
                     hint::add_component("nvcc"));
    }
    // uv makes environments that have no pip, and another one would install somewhere else.
    if (call.arguments.has("--for") && first.size() > 1 && is_among(words.front(), {"pip", "pip3"}) &&
        !is_among(sys::text(program->parent_path()), first)) {
        throw failed(fmt::format("{} has no pip, and {} is another Python's", call.arguments.text("--for"),
                                 sys::text(*program)),
                     "use `uv pip` in its place, or first run `python -m ensurepip --default-pip` there");
    }
    if (job.location.kind == toolkit::Location::Kind::shared)
        refuse_other_release(words, toolkit.folder.parent_path());
    for (const auto& lease : toolkit.leases) lease.keep_across_exec();
    return sys::run_instead(*program, {words.begin() + 1, words.end()}, environment);
}

}  // namespace

Command run_command() {
    return {
        .name = "run",
        .summary = "Run a command in the toolkit's environment",
        .examples = {"run -- nvcc kernel.cu", "run -p ~/cuda-12 -- cmake -B build",
                     "run --cuda 12.8 -c nvcc -- nvcc kernel.cu",
                     "run --for .venv -- pip install --no-build-isolation ."},
        .options = on_demand_options() + Options{{"COMMAND", "", "The program and its arguments, after --",
                                                  Option::Count::at_least_one}},
        .run = run_run};
}

}  // namespace minictk::cli
