#include "cli/commands/commands.hpp"
#include "cli/options.hpp"

namespace minictk::cli {

Command sbom_command() {
    return {"sbom",
            "Print a CycloneDX bill of materials for a toolkit",
            {"sbom > cuda.cdx.json"},
            {prefix_option()},
            [](const Call& call) {
                call.console.print(open_toolkit(call).sbom());
                return 0;
            }};
}

}  // namespace minictk::cli
