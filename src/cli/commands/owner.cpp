#include "cli/commands/commands.hpp"

namespace minictk::cli {
namespace {

int run_owner(const Call& call) {
    CommandJob job(call, &Job::to_inspect);
    const auto [path, owners] =
        toolkit::owner(toolkit::open(job), read_path(call, call.arguments.text("PATH")));
    call.console.print(call.wants_json() ? Json::object().set("path", path).set("owners", owners).dump()
                                         : join(owners, "\n") + '\n');
    return 0;
}

}  // namespace

Command owner_command() {
    return {
        .name = "owner",
        .summary = "Print the component that installed a file",
        .examples = {"owner include/cuda_runtime.h"},
        .options = {{"PATH", "", "The file's path, relative to the toolkit's folder or to the working folder",
                     Option::Count::required},
                    prefix_option(),
                    cuda_option()},
        .run = run_owner};
}

}  // namespace minictk::cli
