#include <fmt/core.h>

#include "cli/commands/commands.hpp"
#include "cli/options.hpp"
#include "ops/lock.hpp"
#include "ops/mirror.hpp"
#include "sys/folder.hpp"
#include "text/text.hpp"

namespace minictk::cli {
namespace {

int run_mirror(const Call& call) {
    const auto request = read_request(call);
    const auto platforms = call.arguments.list("--host-platform");
    const auto folder = sys::real_path(read_path(call, call.arguments.text("--output")));
    ops::Session session(read_settings(call), call.console.observer());
    const ops::Selector selector(session, request, true);
    const bool is_locked = !request.lock.empty();
    const auto lock =
        is_locked && platforms.empty() ? selector.lock() : ops::resolve_platforms(selector, platforms);
    const auto result = ops::mirror(
        session, lock, is_locked ? ops::locked_manifests(session, lock) : selector.manifests(), folder);

    if (call.wants_json()) {
        call.console.print(Json::object()
                               .set("folder", sys::text(folder))
                               .set("fetched", result.fetched)
                               .set("fetched_bytes", result.fetched_bytes)
                               .set("present", result.present));
    } else {
        call.console.summary(fmt::format("Mirrored into {}: fetched {} ({}), {} already there",
                                         sys::text(folder), counted(result.fetched, "archive"),
                                         human_size(result.fetched_bytes), result.present));
    }
    return 0;
}

}  // namespace

Command mirror_command() {
    const Options own{lock_option(),
                      platform_option(Option::Count::repeated),
                      {"-o,--output", "DIR", "The mirror's folder", Option::Count::required}};
    return {"mirror",
            "Copy verified manifests and archives into a folder that any web server can serve",
            {"mirror 13.0.2 -c all -o /srv/cuda", "mirror --lock minictk.lock -o /srv/cuda"},
            selection_options() + own + source_options() + trust_options() + cache_options(),
            run_mirror};
}

}  // namespace minictk::cli
