#include <fmt/core.h>

#include <array>
#include <utility>

#include "cli/commands/commands.hpp"
#include "cli/options.hpp"
#include "ops/pins.hpp"
#include "ops/selector.hpp"
#include "text/text.hpp"

namespace minictk::cli {
namespace {

using Verdict = ops::PinCheck::Verdict;

const char* name_of(Verdict verdict) {
    constexpr std::array names{"matches", "differs", "absent"};
    return names.at(static_cast<std::size_t>(verdict));
}

std::vector<std::string> expected_of(const ops::PinCheck& check) {
    std::vector<std::string> hashes;
    hashes.reserve(check.expected.size());
    for (const auto& digest : check.expected) hashes.push_back(digest.hex());
    return hashes;
}

formats::Pins chosen_pins(const Call& call, ops::Session& session) {
    auto pins = session.own_pins().empty() ? formats::builtin_pins() : session.own_pins();
    const auto versions = call.arguments.list("VERSION");
    if (!call.arguments.has("--product") && versions.empty()) return pins;
    const auto product = choose::product_name(call.arguments.text("--product", "cuda"));
    std::erase_if(pins, [&](const formats::Pin& pin) { return pin.release.product != product; });

    auto chosen = versions.empty() ? pins : formats::Pins();
    for (const auto& text : versions) {
        const auto version = choose::release_version(product, text, pins);
        auto own = pins;
        std::erase_if(own, [&](const formats::Pin& pin) { return pin.release.version != version; });
        if (own.empty())
            throw Error(ErrorKind::usage, fmt::format("{} {} is not pinned", product, text),
                        "`minictk pins add` pins it");
        chosen.insert(chosen.end(), own.begin(), own.end());
    }
    return chosen;
}

int run_check(const Call& call) {
    ops::Session session(read_settings(call), call.console.observer());
    const auto checks = ops::check_pins(session, chosen_pins(call, session));
    auto json = Json::array();
    std::array<std::vector<std::string>, 3> names;  // by verdict
    for (const auto& check : checks) {
        const auto& [product, version] = check.release;
        const auto& name =
            names.at(static_cast<std::size_t>(check.verdict)).emplace_back(product + ' ' + version.label());
        auto item = Json::object()
                        .set("product", product)
                        .set("version", version.label())
                        .set("verdict", name_of(check.verdict));
        if (check.actual) item.set("actual", check.actual->hex());
        json.push(std::move(item).set("expected", expected_of(check)));
        if (call.wants_json()) continue;
        if (check.verdict == Verdict::differs && check.actual) {
            call.console.line(fmt::format("differs  {}: expected {}, got {}", name,
                                          join(expected_of(check), " or "), check.actual->hex()));
        } else {
            call.console.summary(fmt::format("{:<8} {}", name_of(check.verdict), name));
        }
    }
    const auto& [matching, differing, absent] = names;
    if (call.wants_json()) {
        call.console.print(Json::object().set("releases", std::move(json)));
    } else {
        call.console.summary(
            fmt::format("{} match, {} differ, {} absent", matching.size(), differing.size(), absent.size()));
    }
    if (!differing.empty()) {
        throw Error(ErrorKind::check, "the pins do not match the source for " + join_some(differing),
                    "find out why before you accept a new hash with `minictk pins add`");
    }
    // A mirror need not hold every release.
    const bool needs_all = session.fetcher().sources().are_nvidias_server() || call.arguments.has("VERSION");
    if (absent.empty() || (!needs_all && !matching.empty())) return 0;
    throw Error(ErrorKind::fetch, "the source has no manifest for " + join_some(absent),
                "check the source's address");
}

int run_add(const Call& call) {
    auto settings = read_settings(call);
    const auto file = settings.pins.empty() ? "minictk-pins.tsv" : std::exchange(settings.pins, {});
    ops::Session session(settings, call.console.observer());
    const auto product = choose::product_name(call.arguments.text("--product", "cuda"));
    const auto [pin, is_new] =
        ops::add_pin(session, ops::choose_release(session, product, call.arguments.text("VERSION")), file);
    const auto& release = pin.release;
    if (call.wants_json()) {
        call.console.print(Json::object()
                               .set("product", product)
                               .set("version", release.version.label())
                               .set("sha256", release.manifest.hex())
                               .set("file", sys::text(file))
                               .set("added", is_new));
    } else {
        call.console.line(fmt::format("{} {} {} {} in {}", product, release.version.label(),
                                      release.manifest.hex(), is_new ? "is now pinned" : "was already pinned",
                                      sys::text(file)));
    }
    return 0;
}

}  // namespace

Command pins_command() {
    const Options check{{"VERSION", "", "The releases to check (default: all)", Option::Count::repeated},
                        product_option(),
                        {"--pins", "FILE", "Check these pins, not the built-in ones"}};
    const Options add{{"VERSION", "", "The release to pin", Option::Count::required},
                      product_option(),
                      {"--pins", "FILE", "The file to add to (default: minictk-pins.tsv)"}};
    return {"pins",
            "Check pins against a server, or add one",
            {"pins check", "pins add 13.2.2 --pins pins.tsv"},
            {},
            {},
            {{"check",
              "Compare the pins with a server's manifests",
              {"pins check", "pins check 13.0.2 --mirror /srv/cuda"},
              check + source_options(),
              run_check},
             {"add",
              "Fetch a manifest on trust, and write its hash to a pins file",
              {"pins add 13.2.2 --pins pins.tsv"},
              add + source_options(),
              run_add}}};
}

}  // namespace minictk::cli
