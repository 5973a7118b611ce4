#include <fmt/core.h>

#include "choose/releases.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options.hpp"
#include "ops/session.hpp"

namespace minictk::cli {
namespace {

int run_versions(const Call& call) {
    const auto product = choose::product_name(call.arguments.text("--product", "cuda"));
    const auto pins = ops::Session(read_settings(call), {}).all_pins();
    auto json = Json::array();
    std::string text;
    std::map<Version, Json> releases;
    for (const auto& [release, evidence] : pins) {
        if (release.product != product) continue;
        auto& hashes = releases.try_emplace(release.version, Json::array()).first->second;
        hashes.push(Json::object().set("sha256", release.manifest.hex()).set("evidence", evidence));
    }
    for (auto& [version, hashes] : releases) {
        json.push(Json::object().set("version", version.label()).set("pins", std::move(hashes)));
        text += version.label() + '\n';
    }
    if (text.empty()) call.console.note(fmt::format("no release of {} is pinned", product));
    call.console.print(call.wants_json()
                           ? Json::object().set("product", product).set("versions", std::move(json)).dump()
                           : text);
    return 0;
}

}  // namespace

Command versions_command() {
    return {"versions",
            "List the pinned releases, oldest first",
            {"versions", "versions --product cudnn"},
            {product_option(), pins_option()},
            run_versions};
}

}  // namespace minictk::cli
