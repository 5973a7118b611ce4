#include "cli/commands/commands.hpp"

namespace minictk::cli {
namespace {

int run_lock(const Call& call) {
    const auto& given = call.arguments;
    auto said = read_inputs(call);
    said.platforms = given.list("--host-platform");
    const bool checks = given.has("--check") || given.has("--locked");
    said.request.relock = checks ? Relock::never : given.has("--update") ? Relock::update : Relock::as_needed;
    CommandJob job(call, &Job::to_select, std::move(said));
    const bool is_projects = job.basis == Job::Basis::project;
    if (given.has("--update") && (checks || !is_projects)) {
        throw bad_usage(checks ? "--check and --update cannot be combined" : "--update is for a project",
                        "use --update alone, with no version, in a folder that has a minictk.toml");
    }
    if (is_projects && given.has("--exclude"))
        throw bad_usage("a project's file says what to exclude",
                        hint::set("add the pattern to {}", "--exclude"));

    const auto output =
        given.text("--output", is_projects ? sys::text(job.project->lock_file()) : "minictk.lock");
    const bool is_stdout = output == "-" || output == "/dev/stdout";
    if (checks && is_stdout && job.basis == Job::Basis::request)
        throw bad_usage("there is no lock file to check", "name the lock file with -o");
    if (output.empty()) throw bad_usage("--output is empty", "name a file, or - for stdout");
    const auto entries = toolkit::write_lock_file(job, is_stdout ? sys::Path() : read_path(call, output),
                                                  given.has("--contents"));
    if (is_stdout || call.wants_json()) {
        call.console.print(formats::write_lock_file(entries));
        return 0;
    }
    for (const auto& entry : entries) {
        std::vector<std::string> platforms;
        for (const auto& [platform, artifacts] : entry.artifacts)
            platforms.push_back(fmt::format("{} for {}", counted(artifacts.size(), "archive"), platform));
        call.console.summary(fmt::format("{} CUDA {} in {}: {}", checks ? "Up to date:" : "Locked",
                                         entry.cuda().label(), output, join(platforms, ", ")));
    }
    return 0;
}

}  // namespace

Command lock_command() {
    const Options own{
        platform_option(Option::Count::repeated),
        exclude_option(),
        locked_option(),
        {"--check", "",
         "Exit with 3 if the lock file is not up to date, and do not change it; the same as --locked"},
        {"--update", "", "In a project, move to the newest versions that minictk.toml allows"},
        {"--contents", "", "Also record a hash of each archive's unpacked files; this fetches every archive"},
        {"-o,--output", "FILE", "The lock file to write, or - for standard output (default: minictk.lock)"}};
    return {.name = "lock",
            .summary = "Write a lock file with every archive's hash",
            .examples = {"lock 13.0.2 --host-platform linux-64 --host-platform win-64",
                         "lock 13.0.2 --with cudnn=9.14.0 --contents", "lock --update"},
            .options = selection_options() + own + fetch_options(),
            .run = run_lock};
}

}  // namespace minictk::cli
