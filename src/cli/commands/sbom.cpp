#include "cli/commands/commands.hpp"

namespace minictk::cli {

Command sbom_command() {
    return {.name = "sbom",
            .summary = "Print a CycloneDX bill of materials for a toolkit",
            .examples = {"sbom > cuda.cdx.json"},
            .options = {prefix_option()},
            .run = [](const Call& call) {
                call.console.print(open_toolkit(call).sbom());
                return 0;
            }};
}

}  // namespace minictk::cli
