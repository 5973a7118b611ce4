#include "cli/commands/commands.hpp"

namespace minictk::cli {
namespace {

Json describe(const Component& component) {
    return archive_fields(component)
        .set("product", component.product)
        .set("release", component.release)
        .set("manifest_sha256", component.manifest_sha256)
        .set("files", component.files)
        .set("installed_size", component.installed_size)
        .set("exclude", component.exclude);
}

int run_list(const Call& call) {
    const auto toolkit = open_toolkit(call);
    const auto root = sys::text(toolkit.prefix());
    const auto [version, platform, components] = toolkit.list();
    if (call.wants_json()) {
        call.console.print(Json::object()
                               .set("prefix", root)
                               .set("version", version)
                               .set("platform", platform)
                               .set("components", Json::array(components, describe)));
        return 0;
    }
    std::vector<std::vector<std::string>> rows{{"COMPONENT", "VERSION", "FROM", "FILES", "SIZE"}};
    std::uint64_t bytes = 0;
    for (const auto& component : components) {
        rows.push_back({label_of(component), component.version, component.product + ' ' + component.release,
                        std::to_string(component.files), human_size(component.installed_size)});
        bytes += component.installed_size;
    }
    call.console.print(table(rows));
    call.console.summary(fmt::format("CUDA {} for {} in {}: {}", version, platform, root, human_size(bytes)));
    return 0;
}

}  // namespace

Command list_command() {
    return {.name = "list",
            .summary = "List what a toolkit holds, with origins and sizes",
            .examples = {"list", "list -p ~/cuda-12 --json"},
            .options = {prefix_option()},
            .run = run_list};
}

}  // namespace minictk::cli
