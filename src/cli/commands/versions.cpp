#include <algorithm>

#include "cli/commands/commands.hpp"

namespace minictk::cli {
namespace {

int run_versions(const Call& call) {
    const auto product = lowercase(trim(call.arguments.text("--product", "cuda")));
    Settings settings{.pins = read_path_flag(call, "--pins"), .variables = call.environment};
    read_machine(call, settings);
    const bool is_described = call.arguments.has("--gpu") || call.arguments.has("--driver");
    if (is_described && product != "cuda")
        throw bad_usage("only CUDA's releases are held against a machine", "leave out --gpu and --driver");
    const bool explains = call.wants_json() || sys::is_terminal(sys::Stream::out);
    const auto fits =
        product == "cuda" && (explains || is_described) ? fit_releases(settings) : std::vector<ReleaseFit>();
    if (is_described && !explains)
        call.console.note("this lists every release; a terminal or --json shows which fit");
    const auto pins = list_pins(product, settings);
    auto json = Json::array();
    std::string text;
    for (auto pin = pins.begin(); pin != pins.end();) {
        const auto& version = pin->version;
        auto hashes = Json::array();
        for (; pin != pins.end() && pin->version == version; ++pin)
            hashes.push(Json::object().set("sha256", pin->sha256).set("evidence", pin->evidence));
        auto row = Json::object().set("version", version).set("pins", std::move(hashes));
        const auto fit = std::ranges::find(fits, version, &ReleaseFit::version);
        if (fit != fits.end()) row.set("fits", fit->misfit.empty()).set("reason", fit->misfit);
        json.push(std::move(row));
        text +=
            fit == fits.end() || !explains
                ? version + '\n'
                : fmt::format("{:<8} {}\n", version, fit->misfit.empty() ? "fits" : printable(fit->misfit));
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
            .summary = "List the pinned releases, oldest first, and which fit the machine",
            .examples = {"versions", "versions --gpu v100 --driver 535", "versions --product cudnn"},
            .options = Options{product_option(), pins_option()} + machine_options(),
            .run = run_versions};
}

}  // namespace minictk::cli
