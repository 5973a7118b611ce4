#include "toolkit/mirror/mirror.hpp"
#include "cli/commands/commands.hpp"
#include "toolkit/python/runtimes.hpp"

namespace minictk::cli {
namespace {

int run_mirror(const Call& call) {
    auto inputs = read_inputs(call);
    inputs.platforms = call.arguments.list("--host-platform");
    CommandJob job(call, &Job::to_select, std::move(inputs));
    const bool packs = call.arguments.has("--pack");
    const auto output = read_path(call, call.arguments.text("--output"));
    auto result = mirroring::fill(job, output, packs);
    for (const auto& file : toolkit::runtime_lock_files(job)) {
        auto of_runtime = job.inputs_for({.lock = file, .relock = job.request.relock});
        of_runtime.platforms.clear();
        Job runtime(std::move(of_runtime));
        const auto more = mirroring::fill(runtime.to_select(), output, packs);
        for (const auto count : {&mirroring::MirrorOutcome::fetched, &mirroring::MirrorOutcome::fetched_bytes,
                                 &mirroring::MirrorOutcome::present, &mirroring::MirrorOutcome::packed,
                                 &mirroring::MirrorOutcome::packed_bytes})
            result.*count += more.*count;
    }
    if (call.wants_json()) {
        call.console.print(Json::object()
                               .set("folder", sys::text(result.folder))
                               .set("fetched", result.fetched)
                               .set("fetched_bytes", result.fetched_bytes)
                               .set("present", result.present)
                               .set("skipped", result.skipped)
                               .set("packed", result.packed)
                               .set("packed_bytes", result.packed_bytes));
    } else if (job.target.dry_run) {
        call.console.line(fmt::format("{} ({}) to fetch into {}, {} already there{}",
                                      counted(result.fetched, "archive"), human_size(result.fetched_bytes),
                                      sys::text(result.folder), result.present,
                                      packs ? fmt::format("; up to {} to pack", result.packed) : ""));
    } else {
        call.console.summary(fmt::format(
            "Mirrored into {}: fetched {} ({}), {} already there{}", sys::text(result.folder),
            counted(result.fetched, "archive"), human_size(result.fetched_bytes), result.present,
            packs ? fmt::format("; packed {} ({})", result.packed, human_size(result.packed_bytes)) : ""));
    }
    return 0;
}

}  // namespace

Command mirror_command() {
    const Options own{lock_option(),
                      locked_option(),
                      platform_option(Option::Count::repeated),
                      {"-o,--output", "DIR", "The folder to write the mirror to", Option::Count::required},
                      {"--pack", "",
                       "Also write packs, which are recompressed archives that install several times as "
                       "fast, and record their hashes in the lock file"},
                      {"--dry-run", "", "Show how much would be fetched, and change nothing"}};
    return {
        .name = "mirror",
        .summary = "Copy verified manifests and archives into a folder that any web server can serve",
        .examples = {"mirror 13.0.2 -c all -o /srv/cuda", "mirror --lock minictk.lock -o /srv/cuda --pack"},
        .options = selection_options() + own + fetch_options(),
        .run = run_mirror};
}

}  // namespace minictk::cli
