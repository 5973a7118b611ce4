#include "cli/commands/commands.hpp"
#include "cli/options.hpp"
#include "cli/printable.hpp"
#include "cli/project.hpp"

namespace minictk::cli {
namespace {

int run_components(const Call& call) {
    const auto& given = call.arguments;
    const auto settings = read_settings(call);
    const auto product = given.text("--product", "cuda");
    const auto wanted =
        product == "cuda" ? read_version(call, given.text("VERSION"), settings) : given.text("VERSION");
    const auto listing =
        list_release(product, wanted, given.text("--host-platform"), settings, call.console.observer());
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

Json extent_fields(const Component& component) {
    auto json = Json::object();
    if (!component.parts.empty()) json.set("parts", component.parts);
    if (!component.target_platform.empty()) json.set("target_platform", component.target_platform);
    if (component.file_set != "all") json.set("file_set", component.file_set);
    return json;
}

Json archive_fields(const Component& component) {
    auto json = extent_fields(component)
                    .set("name", component.name)
                    .set("title", component.title)
                    .set("version", component.version)
                    .set("license", component.license)
                    .set("relative_path", component.relative_path)
                    .set("sha256", component.sha256)
                    .set("size", component.size);
    if (!component.variant.empty()) json.set("variant", component.variant);
    if (component.cuda_major != 0) json.set("cuda_major", component.cuda_major);
    if (!component.needs.empty()) json.set("needs", component.needs);
    if (!component.contents_sha256.empty()) json.set("contents_sha256", component.contents_sha256);
    return json;
}

std::string name_of(const Component& component) {
    return component.target_platform.empty() ? component.name
                                             : component.name + " for " + component.target_platform;
}

std::string label_of(const Component& component) {
    auto only = component.parts;
    if (component.file_set != "all") only.push_back(component.file_set + " files");
    return name_of(component) + (only.empty() ? "" : fmt::format(" (only {})", join(only, ", ")));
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
