#include <fmt/core.h>

#include "cli/commands/commands.hpp"
#include "cli/options.hpp"
#include "formats/lock.hpp"
#include "ops/lock.hpp"
#include "prefix/output_file.hpp"
#include "text/text.hpp"

namespace minictk::cli {
namespace {

int run_lock(const Call& call) {
    const auto output = call.arguments.text("--output", "minictk.lock");
    const bool is_stdout = output == "-" || output == "/dev/stdout";
    ops::Session session(read_settings(call), call.console.observer());
    const ops::Selector selector(session, read_request(call), true);
    auto lock = ops::resolve_platforms(selector, call.arguments.list("--host-platform"));
    std::optional<prefix::OutputFile> file;
    if (!is_stdout) file.emplace(read_path(call, output), session.reporter());
    if (call.arguments.has("--contents")) {
        // With no file to write beside, downloads go where they would for the default one.
        std::optional<prefix::OutputFile> fallback;
        if (!file || !file->scratch()) fallback.emplace("minictk.lock", session.reporter());
        ops::add_contents(session, lock, (fallback ? fallback : file)->scratch().value());
    }

    const auto text = formats::write_lock(lock);
    if (file) file->write(text);
    if (is_stdout || call.wants_json()) {
        call.console.print(text);
        return 0;
    }
    std::vector<std::string> platforms;
    for (const auto& selection : lock) {
        platforms.push_back(fmt::format("{} for {}", counted(selection.artifacts.size(), "archive"),
                                        selection.platform.name));
    }
    call.console.summary(fmt::format("Locked CUDA {} in {}: {}",
                                     lock.front().releases.front().version.label(), output,
                                     join(platforms, ", ")));
    return 0;
}

}  // namespace

Command lock_command() {
    const Options own{platform_option(Option::Count::repeated),
                      {"--contents", "", "Also hash each archive's unpacked files, which fetches them all"},
                      {"-o,--output", "FILE", "Where to write it; - for stdout (default: minictk.lock)"}};
    return {"lock",
            "Write a lock file with every archive's hash",
            {"lock 13.0.2 --host-platform linux-64 --host-platform win-64",
             "lock 13.0.2 --with cudnn=9.14.0 --contents"},
            selection_options() + own + source_options() + trust_options() + cache_options(),
            run_lock};
}

}  // namespace minictk::cli
