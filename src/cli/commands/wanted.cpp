#include <array>

#include "cli/commands/commands.hpp"

// Prints what `init` and `add` found in a source tree or a build log.
namespace minictk::cli {
namespace {

using toolkit::Wanted;

Json json_of_wanted(const Wanted& one) {
    const std::array statuses{"added", "present", "extra", "unavailable"};
    auto json = Json::object()
                    .set("name", one.name)
                    .set("status", statuses.at(static_cast<std::size_t>(one.status)))
                    .set("place", one.use.place);
    if (one.size) json.set("size", *one.size);
    return json;
}

void print_wanted_rows(Console& console, const std::vector<Wanted>& wanted, Wanted::Status status,
                       const std::string& heading) {
    std::vector<std::vector<std::string>> rows;
    for (const auto& one : wanted) {
        if (one.status != status) continue;
        const auto size = !one.size        ? ""
                          : *one.size == 0 ? "not in the selected release"
                                           : human_size(*one.size);
        rows.push_back({"", one.name, size, one.use.place, one.use.name != one.name ? one.use.name : ""});
    }
    if (!rows.empty()) console.summary(heading);
    for (const auto& line : split(table(rows), "\n")) console.summary(line);
}

}  // namespace

void print_wanted(const Call& call, const std::vector<Wanted>& wanted, Json& json) {
    json.set("found", Json::array(wanted, json_of_wanted));
    if (call.wants_json()) return;
    auto [words, products, removed] = toolkit::edit_for(wanted, Wanted::Status::extra);
    for (const auto& item : products) words.push_back("--with " + item);
    print_wanted_rows(call.console, wanted, Wanted::Status::present, "Already in the project:");
    print_wanted_rows(call.console, wanted, Wanted::Status::added, "Adding:");
    print_wanted_rows(call.console, wanted, Wanted::Status::extra, "Only for samples, tests or benchmarks:");
    if (!words.empty())
        call.console.summary(fmt::format("To add those too, run `minictk add {}`", join(words, " ")));
}

}  // namespace minictk::cli
