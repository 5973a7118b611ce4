#include "cli/commands/commands.hpp"

namespace minictk::cli {
namespace {

int run_versions(const Call& call) {
    const auto product = lowercase(trim(call.arguments.text("--product", "cuda")));
    const auto pins = list_pins(product, {.pins = read_path_flag(call, "--pins")});
    auto json = Json::array();
    std::string text;
    for (auto pin = pins.begin(); pin != pins.end();) {
        const auto& version = pin->version;
        auto hashes = Json::array();
        for (; pin != pins.end() && pin->version == version; ++pin)
            hashes.push(Json::object().set("sha256", pin->sha256).set("evidence", pin->evidence));
        json.push(Json::object().set("version", version).set("pins", std::move(hashes)));
        text += version + '\n';
    }
    if (text.empty()) call.console.note(fmt::format("no release of {} is pinned", product));
    call.console.print(call.wants_json()
                           ? Json::object().set("product", product).set("versions", std::move(json)).dump()
                           : text);
    return 0;
}

}  // namespace

Command versions_command() {
    return {.name = "versions",
            .summary = "List the pinned releases, oldest first",
            .examples = {"versions", "versions --product cudnn"},
            .options = {product_option(), pins_option()},
            .run = run_versions};
}

}  // namespace minictk::cli
