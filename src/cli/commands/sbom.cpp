
#include "formats/sbom.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options.hpp"
#include "ops/manage.hpp"

namespace minictk::cli {

Command sbom_command() {
    return {"sbom",
            "Print a CycloneDX bill of materials for a toolkit",
            {"sbom > cuda.cdx.json"},
            {prefix_option()},
            [](const Call& call) {
                call.console.print(
                    formats::write_sbom(ops::peek_receipt(read_prefix(call), call.console.observer())));
                return 0;
            }};
}

}  // namespace minictk::cli
