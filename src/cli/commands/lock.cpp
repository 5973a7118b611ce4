#include "cli/commands/commands.hpp"
#include "cli/options.hpp"

namespace minictk::cli {
namespace {

int run_lock(const Call& call) {
    const auto output = call.arguments.text("--output", "minictk.lock");
    const bool is_stdout = output == "-" || output == "/dev/stdout";
    const LockOptions options{.platforms = call.arguments.list("--host-platform"),
                              .contents = call.arguments.has("--contents"),
                              .output = is_stdout ? sys::Path() : read_path(call, output),
                              .exclude = call.arguments.list("--exclude")};
    if (output.empty()) throw Error(ErrorKind::usage, "--output is empty", "name a file, or - for stdout");
    const auto [text, listings] =
        lock(read_request(call, false), options, read_settings(call), call.console.observer());
    if (is_stdout || call.wants_json()) {
        call.console.print(text);
        return 0;
    }
    std::vector<std::string> platforms;
    for (const auto& listing : listings)
        platforms.push_back(
            fmt::format("{} for {}", counted(listing.components.size(), "archive"), listing.host_platform));
    call.console.summary(
        fmt::format("Locked CUDA {} in {}: {}", listings.front().version, output, join(platforms, ", ")));
    return 0;
}

}  // namespace

Command lock_command() {
    const Options own{platform_option(Option::Count::repeated),
                      exclude_option(),
                      {"--contents", "", "Also hash each archive's unpacked files, which fetches them all"},
                      {"-o,--output", "FILE", "Where to write it; - for stdout (default: minictk.lock)"}};
    return {.name = "lock",
            .summary = "Write a lock file with every archive's hash",
            .examples = {"lock 13.0.2 --host-platform linux-64 --host-platform win-64",
                         "lock 13.0.2 --with cudnn=9.14.0 --contents"},
            .options = selection_options() + own + source_options() + trust_options() + cache_options(),
            .run = run_lock};
}

}  // namespace minictk::cli
