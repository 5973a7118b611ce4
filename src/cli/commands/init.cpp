#include <algorithm>

#include "base/sys/folder.hpp"
#include "cli/commands/commands.hpp"

namespace minictk::cli {
namespace {

/// Adds what the source trees of `--for` need to the request.
std::vector<toolkit::Wanted> add_needs_of_sources(toolkit::Inputs& inputs) {
    const auto uses = toolkit::take_source_trees(inputs, true);
    if (uses.empty()) return {};
    // This job only finds the release. It is silent, since the job that writes the project would repeat its
    // notes.
    auto first = inputs;
    first.observer.on_event = {};
    Job job(std::move(first));
    const auto versions = toolkit::take_version_list(job);
    if (job.spec().cuda.text.empty())
        throw bad_usage("no CUDA version was given, and source files do not determine a version",
                        "name one, such as 13.0 or latest");
    auto wanted = toolkit::wanted_for(uses, job, job.spec(), versions, inputs.request.components,
                                      Reporter(inputs.observer));
    auto edit = toolkit::edit_for(wanted);
    // An install skips the components that its release lacks, but fails if no component is left. So cudart is
    // added if the release has none of the wanted components.
    const auto is_there = [&](const auto& one) { return is_among(one.name, edit.add) && one.size != 0U; };
    if (!edit.add.empty() && std::ranges::none_of(wanted, is_there)) edit.add.emplace_back("cuda_cudart");
    std::ranges::copy(edit.add, std::back_inserter(inputs.request.components));
    std::ranges::copy(edit.with, std::back_inserter(inputs.request.with));
    return wanted;
}

int run_init(const Call& call) {
    const auto& given = call.arguments;
    auto inputs = read_inputs(call);
    inputs.platforms = given.list("--host-platform");
    if (given.has("--mirror")) inputs.settings.base_url.clear();
    project::Project project{.file = sys::real_path(".") / project::file_name,
                             .gpus = split(join(given.list("--gpu"), ","), ",;"),
                             .exclude = given.list("--exclude"),
                             .mirrors = given.list("--mirror"),
                             .pins = inputs.settings.pins};
    if (given.has("--prefix")) project.prefix = inputs.target.prefix;
    project.shared = !given.has("--prefix");
    if (given.has("--shared") && given.has("--prefix"))
        throw bad_usage("a shared project's toolkit is in the cache, and has no prefix",
                        "leave out --prefix or --shared");
    for (const auto& mirror : project.mirrors) {
        if (may_be_an_address(mirror) && mirror.find_first_of("@?") != std::string::npos &&
            !sys::is_present(sys::native(mirror))) {
            throw bad_usage(
                "a mirror's address has a password or token, and minictk.toml is meant to be committed",
                "put that address in MINICTK_MIRROR instead");
        }
    }
    if (sys::is_present(project.file) && !given.has("--force"))
        throw failed(sys::text(project.file) + " already exists", "edit it, or replace it with --force");

    const auto wanted = add_needs_of_sources(inputs);
    Job job(std::move(inputs));
    toolkit::write_project(job, project);
    auto json = Json::object().set("file", sys::text(project.file));
    if (given.has("--for")) print_wanted(call, wanted, json);
    call.report(json, fmt::format("Wrote {}; `minictk run -- COMMAND` now runs with its toolkit",
                                  sys::text(project.file)));
    return 0;
}

}  // namespace

Command init_command() {
    const Options own{
        {"--for", "PATH",
         "Set the project up with the CUDA that this source tree, Python environment, Python lock file, "
         "program or library needs",
         Option::Count::repeated},
        platform_option(Option::Count::repeated),
        exclude_option(),
        {"--shared", "", "Keep the toolkit in the cache, where projects share its files (the default)"},
        {"-p,--prefix", "DIR",
         "Give the project its own copy of the toolkit, in this folder inside the project"},
        {"--mirror", "SOURCE", "A URL or folder that mirrors NVIDIA's releases, to record in minictk.toml",
         Option::Count::repeated},
        pins_option(),
        {"--force", "", "Replace an existing minictk.toml"}};
    auto options = selection_options() + own;
    std::erase_if(options, [](const Option& option) { return option.key() == "--no-deps"; });
    return {.name = "init",
            .summary = "Write a minictk.toml, which makes this folder a project",
            .examples = {"init 13.0 --for .", "init 13.0,12.4 -c nvcc",
                         "init 12.8 -c nvcc,cublas --gpu a100,h100",
                         "init 13.x --host-platform linux-64 --host-platform win-64"},
            .options = options,
            .run = run_init};
}

}  // namespace minictk::cli
