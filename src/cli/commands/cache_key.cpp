#include "cli/commands/commands.hpp"

namespace minictk::cli {
namespace {

int run_cache_key(const Call& call) {
    CommandJob job(call, &Job::to_install);
    const auto key = toolkit::cache_key(job);
    if (call.wants_json()) {
        call.console.print(Json::object().set("cache_key", key));
    } else {
        call.console.line(key);
    }
    return 0;
}

}  // namespace

Command cache_key_command() {
    const Options own{
        cuda_option(),
        lock_option(),
        locked_option(),
        platform_option(),
        prefix_option(),
        mode_option(),
        {"--exclude", "GLOB",
         "Accepted as for install, but has no effect on the key, because the cache also holds excluded files",
         Option::Count::repeated}};
    return {.name = "cache-key",
            .summary = "Print a CI cache key for what install would fetch",
            .examples = {"cache-key 13.0.2", "cache-key 12.8.1 -c nvcc --host-platform win-64"},
            .options = selection_options() + own + fetch_options(),
            .run = run_cache_key};
}

}  // namespace minictk::cli
