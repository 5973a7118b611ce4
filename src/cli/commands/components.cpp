#include "cli/commands/commands.hpp"
#include "cli/options.hpp"
#include "cli/printable.hpp"

namespace minictk::cli {
namespace {

int run_components(const Call& call) {
    const auto& given = call.arguments;
    const auto listing =
        list_release(given.text("--product", "cuda"), given.text("VERSION"), given.text("--host-platform"),
                     read_settings(call), call.console.observer());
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

Json archive_fields(const Component& component) {
    auto json = Json::object()
                    .set("name", component.name)
                    .set("title", component.title)
                    .set("version", component.version)
                    .set("license", component.license)
                    .set("relative_path", component.relative_path)
                    .set("sha256", component.sha256)
                    .set("size", component.size);
    if (!component.variant.empty()) json.set("variant", component.variant);
    if (component.cuda_major != 0) json.set("cuda_major", component.cuda_major);
    if (!component.parts.empty()) json.set("parts", component.parts);
    if (!component.needs.empty()) json.set("needs", component.needs);
    if (!component.contents_sha256.empty()) json.set("contents_sha256", component.contents_sha256);
    return json;
}

std::string label_of(const Component& component) {
    return component.parts.empty() ? component.name
                                   : fmt::format("{} (only {})", component.name, join(component.parts, ", "));
}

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
