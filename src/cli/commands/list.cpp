#include <fmt/core.h>

#include "cli/commands/commands.hpp"
#include "cli/options.hpp"
#include "cli/printable.hpp"
#include "formats/records.hpp"
#include "ops/manage.hpp"
#include "text/text.hpp"

namespace minictk::cli {
namespace {

std::uint64_t installed_size(const InstalledComponent& component) {
    std::uint64_t bytes = 0;
    for (const auto& file : component.files) bytes += file.entry.size;
    return bytes;
}

Json describe(const InstalledComponent& component) {
    const auto& release = component.artifact.release;
    return formats::write_artifact(component.artifact)
        .set("product", release.product)
        .set("release", release.version.label())
        .set("manifest_sha256", release.manifest.hex())
        .set("files", component.files.size())
        .set("installed_size", installed_size(component))
        .set("exclude", component.exclude);
}

int run_list(const Call& call) {
    const auto root = read_prefix(call);
    const auto receipt = ops::peek_receipt(root, call.console.observer());
    if (call.wants_json()) {
        call.console.print(Json::object()
                               .set("prefix", sys::text(root))
                               .set("version", receipt.cuda.label())
                               .set("platform", receipt.platform.name)
                               .set("components", Json::array(receipt.components, describe)));
        return 0;
    }
    std::vector<std::vector<std::string>> rows{{"COMPONENT", "VERSION", "FROM", "FILES", "SIZE"}};
    std::uint64_t bytes = 0;
    for (const auto& component : receipt.components) {
        const auto& artifact = component.artifact;
        rows.push_back({artifact.name, artifact.version,
                        artifact.release.product + ' ' + artifact.release.version.label(),
                        std::to_string(component.files.size()), human_size(installed_size(component))});
        bytes += installed_size(component);
    }
    call.console.print(table(rows));
    call.console.summary(fmt::format("CUDA {} for {} in {}: {}", receipt.cuda.label(), receipt.platform.name,
                                     sys::text(root), human_size(bytes)));
    return 0;
}

}  // namespace

Command list_command() {
    return {"list",
            "List what a toolkit holds, with origins and sizes",
            {"list", "list -p ~/cuda-12 --json"},
            {prefix_option()},
            run_list};
}

}  // namespace minictk::cli
