#include "cli/commands/commands.hpp"
#include "toolkit/releases.hpp"

namespace minictk::cli {
namespace {

int run_components(const Call& call) {
    CommandJob job(call, &Job::to_look_up);
    const auto listing = toolkit::list_release(job, call.arguments.text("--product", "cuda"));
    if (call.wants_json()) {
        call.console.print(Json::object()
                               .set("product", listing.releases.front().product)
                               .set("version", listing.releases.front().version.label())
                               .set("platform", listing.platform.name)
                               .set("components", Json::array(listing.artifacts, archive_fields)));
        return 0;
    }
    std::vector<std::vector<std::string>> rows{{"COMPONENT", "VERSION", "SIZE", "LICENCE", "DESCRIPTION"}};
    for (const auto& build : listing.artifacts) {
        const auto version =
            build.variant.empty() ? build.version : fmt::format("{} ({})", build.version, build.variant);
        rows.push_back({build.name, version, human_size(build.size), build.license, build.title});
    }
    call.console.print(table(rows));
    return 0;
}

}  // namespace

Command components_command() {
    const Options own{{"VERSION", "", "The release whose components to list", Option::Count::required},
                      platform_option(),
                      product_option()};
    return {.name = "components",
            .summary = "List a release's components, with versions, sizes and licences",
            .examples = {"components 13.0.2", "components 9.14.0 --product cudnn --host-platform win-64"},
            .options = own + fetch_options(),
            .run = run_components};
}

}  // namespace minictk::cli
