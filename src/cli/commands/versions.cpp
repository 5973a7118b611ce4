#include <algorithm>

#include "cli/commands/commands.hpp"
#include "toolkit/releases.hpp"

namespace minictk::cli {
namespace {

int run_versions(const Call& call) {
    const auto product = lowercase(trim(call.arguments.text("--product", "cuda")));
    Job job(read_inputs(call));
    const bool is_described = call.arguments.has("--gpu") || call.arguments.has("--driver");
    if (is_described && product != "cuda")
        throw bad_usage("--gpu and --driver apply only to CUDA, not to --product " + product,
                        "leave out --gpu and --driver");
    const bool explains = call.wants_json() || sys::is_terminal(sys::Stream::out);
    const auto fits = product == "cuda" && (explains || is_described) ? toolkit::fit_releases(job)
                                                                      : std::vector<ReleaseFit>();
    if (is_described && !explains)
        call.console.note(
            "this lists every release; run it in a terminal or with --json to see which releases fit");
    const auto name = spec::product_name(product);
    const auto pins = job.session().all_pins();
    auto json = Json::array();
    std::string text;
    for (const auto& pinned : spec::pinned_versions(name, pins)) {
        const auto& version = pinned.label();
        auto hashes = Json::array();
        for (const auto& [release, evidence] : pins) {
            if (release.product == name && release.version == pinned)
                hashes.push(Json::object().set("sha256", release.manifest.hex()).set("evidence", evidence));
        }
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
            .summary = "List the pinned releases, oldest first, and show which releases fit the machine",
            .examples = {"versions", "versions --gpu v100 --driver 535", "versions --product cudnn"},
            .options = Options{product_option(), pins_option()} + machine_options(),
            .run = run_versions};
}

}  // namespace minictk::cli
