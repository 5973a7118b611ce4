#include "cli/commands/commands.hpp"

namespace minictk::cli {
namespace {

int run_mirror(const Call& call) {
    const MirrorOptions options{.output = read_path(call, call.arguments.text("--output")),
                                .platforms = call.arguments.list("--host-platform"),
                                .dry_run = call.arguments.has("--dry-run"),
                                .pack = call.arguments.has("--pack")};
    const auto intent = read_intent(call, Given::Purpose::select);
    const auto result = mirror(intent.request, options, intent.settings, call.console.observer());
    if (call.wants_json()) {
        call.console.print(Json::object()
                               .set("folder", sys::text(result.folder))
                               .set("fetched", result.fetched)
                               .set("fetched_bytes", result.fetched_bytes)
                               .set("present", result.present)
                               .set("skipped", result.skipped)
                               .set("packed", result.packed)
                               .set("packed_bytes", result.packed_bytes));
    } else if (options.dry_run) {
        call.console.line(fmt::format("{} ({}) to fetch into {}, {} already there{}",
                                      counted(result.fetched, "archive"), human_size(result.fetched_bytes),
                                      sys::text(result.folder), result.present,
                                      options.pack ? fmt::format("; up to {} to pack", result.packed) : ""));
    } else {
        call.console.summary(fmt::format(
            "Mirrored into {}: fetched {} ({}), {} already there{}", sys::text(result.folder),
            counted(result.fetched, "archive"), human_size(result.fetched_bytes), result.present,
            options.pack ? fmt::format("; packed {} ({})", result.packed, human_size(result.packed_bytes))
                         : ""));
    }
    return 0;
}

}  // namespace

Command mirror_command() {
    const Options own{
        lock_option(),
        locked_option(),
        platform_option(Option::Count::repeated),
        {"-o,--output", "DIR", "The mirror's folder", Option::Count::required},
        {"--pack", "",
         "Also write packs, which install several times as fast, and record them in the lock file"},
        {"--dry-run", "", "Show how much would be fetched, and change nothing"}};
    return {
        .name = "mirror",
        .summary = "Copy verified manifests and archives into a folder that any web server can serve",
        .examples = {"mirror 13.0.2 -c all -o /srv/cuda", "mirror --lock minictk.lock -o /srv/cuda --pack"},
        .options = selection_options() + own + source_options() + trust_options() + cache_options(),
        .run = run_mirror};
}

}  // namespace minictk::cli
