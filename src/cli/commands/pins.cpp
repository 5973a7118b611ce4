#include <map>

#include "cli/commands/commands.hpp"
#include "toolkit/releases.hpp"

namespace minictk::cli {
namespace {

int run_check(const Call& call) {
    CommandJob job(call, &Job::to_look_up);
    auto json = Json::array();
    std::map<std::string, std::vector<std::string>> names;  // by verdict
    for (const auto& [release, expected, actual] : toolkit::check_pins(
             job.session(), call.arguments.text("--product"), call.arguments.list("VERSION"))) {
        const auto& product = release.product;
        const auto& version = release.version.label();
        const std::string verdict = actual.empty()               ? "absent"
                                    : is_among(actual, expected) ? "matches"
                                                                 : "differs";
        const auto& name = names[verdict].emplace_back(product + ' ' + version);
        auto item = Json::object().set("product", product).set("version", version).set("verdict", verdict);
        if (!actual.empty()) item.set("actual", actual);
        json.push(std::move(item).set("expected", expected));
        if (call.wants_json()) continue;
        if (verdict == "differs") {
            call.console.line(
                fmt::format("differs  {}: expected {}, got {}", name, join(expected, " or "), actual));
        } else {
            call.console.summary(fmt::format("{:<8} {}", verdict, name));
        }
    }
    call.report(Json::object().set("releases", std::move(json)),
                fmt::format("{} match, {} differ, {} absent", names["matches"].size(),
                            names["differs"].size(), names["absent"].size()));
    if (!names["differs"].empty()) {
        throw Error(ErrorKind::check, "the pins do not match the source for " + join_some(names["differs"]),
                    "find out why before you accept a new hash with `minictk pins add`");
    }
    // A mirror need not hold every release.
    const bool needs_all =
        job.session().fetcher().sources().are_nvidias_server() || call.arguments.has("VERSION");
    if (names["absent"].empty() || (!needs_all && !names["matches"].empty())) return 0;
    throw Error(ErrorKind::fetch, "the source has no manifest for " + join_some(names["absent"]),
                "check the source's address");
}

int run_add(const Call& call) {
    const auto& given = call.arguments;
    const auto file = given.has("--pins") ? read_path_flag(call, "--pins") : "minictk-pins.tsv";
    CommandJob job(call, &Job::to_look_up);
    job.settings.pins.clear();  // the pins file need not exist yet
    const auto [pin, is_new] =
        toolkit::add_pin(job.session(), given.text("--product", "cuda"), given.text("VERSION"), file);
    if (call.wants_json()) {
        call.console.print(Json::object()
                               .set("product", pin.product)
                               .set("version", pin.version.label())
                               .set("sha256", pin.manifest.hex())
                               .set("file", sys::text(file))
                               .set("added", is_new));
    } else {
        call.console.line(fmt::format("{} {} {} {} in {}", pin.product, pin.version.label(),
                                      pin.manifest.hex(), is_new ? "is now pinned" : "was already pinned",
                                      sys::text(file)));
    }
    return 0;
}

}  // namespace

Command pins_command() {
    const Options check{{"VERSION", "", "The releases to check (default: all)", Option::Count::repeated},
                        product_option(),
                        {"--pins", "FILE", "Check the pins in this file instead of the built-in pins"}};
    const Options add{{"VERSION", "", "The release to pin", Option::Count::required},
                      product_option(),
                      {"--pins", "FILE", "The pins file to add the hash to (default: minictk-pins.tsv)"}};
    return {
        .name = "pins",
        .summary = "Check the pinned hashes of manifests against a server, or add a pin",
        .examples = {"pins check", "pins add 13.9.0 --pins pins.tsv"},
        .children = {
            {.name = "check",
             .summary = "Compare the pins with a server's manifests",
             .examples = {"pins check", "pins check 13.0.2 --mirror /srv/cuda"},
             .options = check + source_options(),
             .run = run_check},
            {.name = "add",
             .summary = "Fetch a release's manifest without verifying it, and write its hash to a pins file",
             .examples = {"pins add 13.9.0 --pins pins.tsv"},
             .options = add + source_options(),
             .run = run_add}}};
}

}  // namespace minictk::cli
