#include "cli/commands/commands.hpp"

namespace minictk::cli {
namespace {

int run_components(const Call& call) {
    const auto& given = call.arguments;
    const auto listing =
        list_release(given.text("--product", "cuda"), given.text("VERSION"), given.text("--host-platform"),
                     read_intent(call, Given::Purpose::look_up).settings, call.console.observer());
    if (call.wants_json()) {
        call.console.print(Json::object()
                               .set("product", listing.components.front().product)
                               .set("version", listing.version)
                               .set("platform", listing.host_platform)
                               .set("components", Json::array(listing.components, archive_fields)));
        return 0;
    }
    std::vector<std::vector<std::string>> rows{{"COMPONENT", "VERSION", "SIZE", "LICENCE", "DESCRIPTION"}};
    for (const auto& build : listing.components) {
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
    return {.name = "components",
            .summary = "List a release's components, with versions, sizes and licences",
            .examples = {"components 13.0.2", "components 9.14.0 --product cudnn --host-platform win-64"},
            .options = own + source_options() + trust_options() + cache_options(),
            .run = run_components};
}

}  // namespace minictk::cli
