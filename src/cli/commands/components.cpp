#include <fmt/core.h>

#include "choose/components.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options.hpp"
#include "cli/printable.hpp"
#include "formats/records.hpp"
#include "ops/selector.hpp"
#include "text/text.hpp"

namespace minictk::cli {
namespace {

int run_components(const Call& call) {
    const auto platform = ops::platform_of(call.arguments.text("--host-platform"));
    const auto product = choose::product_name(call.arguments.text("--product", "cuda"));
    ops::Session session(read_settings(call), call.console.observer());
    const auto release = ops::choose_release(session, product, call.arguments.text("VERSION"));
    const auto manifest = ops::obtain_manifests(session, {release}, true).front();

    std::vector<Artifact> builds;
    for (const auto& name : manifest.components()) {
        for (auto& build : manifest.builds(name, platform)) builds.push_back(std::move(build));
    }
    if (builds.empty()) throw choose::no_build_for(manifest, platform);
    if (call.wants_json()) {
        call.console.print(Json::object()
                               .set("product", product)
                               .set("version", release.version.label())
                               .set("platform", platform.name)
                               .set("components", Json::array(builds, formats::write_artifact)));
        return 0;
    }
    std::vector<std::vector<std::string>> rows{{"COMPONENT", "VERSION", "SIZE", "LICENCE", "DESCRIPTION"}};
    for (const auto& build : builds) {
        const auto version =
            build.variant.empty() ? build.version : fmt::format("{} ({})", build.version, build.variant);
        rows.push_back({build.name, version, human_size(build.size), build.license, build.title});
    }
    call.console.print(table(rows));
    return 0;
}

}  // namespace

Command components_command() {
    const Options own{
        {"VERSION", "", "The release", Option::Count::required}, platform_option(), product_option()};
    return {"components",
            "List a release's components, with versions, sizes and licences",
            {"components 13.0.2", "components 9.14.0 --product cudnn --host-platform win-64"},
            own + source_options() + trust_options() + cache_options(),
            run_components};
}

}  // namespace minictk::cli
