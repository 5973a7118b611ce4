#include "cli/commands/commands.hpp"
#include "cli/invocation/options.hpp"
#include "cli/invocation/project.hpp"

namespace minictk::cli {
namespace {

int run_lock(const Call& call) {
    const auto& given = call.arguments;
    auto [request, settings, project] = read_asked(call, false);
    const bool checks = given.has("--check") || given.has("--locked");
    if (project ? checks && given.has("--update") : checks || given.has("--update")) {
        throw Error(
            ErrorKind::usage,
            project ? "--check and --update cannot be combined" : "--check and --update are for a project",
            "use one of them, with no version, in a folder that has a minictk.toml");
    }
    if (project && given.has("--exclude"))
        throw Error(ErrorKind::usage, "a project's file says what to exclude",
                    "add the pattern to exclude in " + sys::text(project->file));
    request.relock = checks ? Relock::never : given.has("--update") ? Relock::update : Relock::as_needed;

    const auto output = given.text("--output", project ? sys::text(project->lock_file()) : "minictk.lock");
    const bool is_stdout = output == "-" || output == "/dev/stdout";
    const LockOptions options{.platforms = given.list("--host-platform"),
                              .contents = given.has("--contents"),
                              .output = is_stdout ? sys::Path() : read_path(call, output),
                              .exclude = given.list("--exclude")};
    if (output.empty()) throw Error(ErrorKind::usage, "--output is empty", "name a file, or - for stdout");
    const auto [text, listings] = lock(request, options, settings, call.console.observer());
    if (is_stdout || call.wants_json()) {
        call.console.print(text);
        return 0;
    }
    std::vector<std::string> platforms;
    for (const auto& listing : listings)
        platforms.push_back(
            fmt::format("{} for {}", counted(listing.components.size(), "archive"), listing.host_platform));
    call.console.summary(fmt::format("{} CUDA {} in {}: {}", checks ? "Up to date:" : "Locked",
                                     listings.front().version, output, join(platforms, ", ")));
    return 0;
}

}  // namespace

Command lock_command() {
    const Options own{platform_option(Option::Count::repeated),
                      exclude_option(),
                      locked_option(),
                      {"--check", "", "The same as --locked"},
                      {"--update", "", "In a project, move to the newest versions that minictk.toml allows"},
                      {"--contents", "", "Also hash each archive's unpacked files, which fetches them all"},
                      {"-o,--output", "FILE", "Where to write it; - for stdout (default: minictk.lock)"}};
    return {.name = "lock",
            .summary = "Write a lock file with every archive's hash",
            .examples = {"lock 13.0.2 --host-platform linux-64 --host-platform win-64",
                         "lock 13.0.2 --with cudnn=9.14.0 --contents", "lock --update"},
            .options = selection_options() + own + source_options() + trust_options() + cache_options(),
            .run = run_lock};
}

}  // namespace minictk::cli
