#include "cli/commands/commands.hpp"

namespace minictk::cli {

Command sbom_command() {
    return {.name = "sbom",
            .summary = "Print a CycloneDX bill of materials for a toolkit",
            .examples = {"sbom > cuda.cdx.json"},
            .options = {prefix_option(), cuda_option()},
            .run = [](const Call& call) {
                CommandJob job(call, &Job::to_inspect);
                call.console.print(formats::write_sbom(toolkit::open(job).receipt));
                return 0;
            }};
}

}  // namespace minictk::cli
