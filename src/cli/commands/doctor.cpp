#include <array>

#include "cli/commands/commands.hpp"

namespace minictk::cli {
namespace {

int run_doctor(const Call& call) {
    const auto toolkit = open_toolkit(call);
    std::size_t problems = 0;
    auto json = Json::array();
    for (const auto& [check, state, text, as_flags, remedies] : toolkit.diagnose(call.environment)) {
        const auto hint = remedies.text(call.console.wording);
        const char* word =
            std::array{"ok", "skipped", "problem", "warning"}.at(static_cast<std::size_t>(state));
        problems += state == Finding::State::problem ? 1 : 0;
        json.push(Json::object().set("check", check).set("state", word).set("text", text).set("hint", hint));
        if (call.wants_json()) continue;
        call.console.line(fmt::format("{:<8} {}", word, text));
        if (!hint.empty()) call.console.line(fmt::format("{:<8} hint: {}", "", hint));
    }
    if (call.wants_json()) {
        call.console.print(Json::object()
                               .set("prefix", sys::text(toolkit.prefix()))
                               .set("ok", problems == 0)
                               .set("findings", std::move(json)));
    }
    return problems == 0 ? 0 : static_cast<int>(ErrorKind::failure);
}

}  // namespace

Command doctor_command() {
    return {.name = "doctor",
            .summary = "Compile a small kernel with the toolkit, and name what is wrong",
            .examples = {"doctor", "doctor -p ~/cuda-12"},
            .options = {prefix_option()},
            .run = run_doctor};
}

}  // namespace minictk::cli
