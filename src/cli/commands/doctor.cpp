#include <array>

#include "base/sys/folder.hpp"
#include "cli/commands/commands.hpp"

namespace minictk::cli {
namespace {

/// With `--for` and no toolkit at hand, the one that `run` would use is made and judged.
SharedToolkit toolkit_to_judge(const Call& call, const Intent& intent) {
    if (intent.request.for_path.empty() || intent.where != Origin::by_default ||
        sys::is_present(intent.target.prefix))
        return {.prefix = intent.target.prefix};
    return toolkit_on_demand(call, read_intent(call, Given::Purpose::run));
}

int run_doctor(const Call& call) {
    const auto intent = read_intent(call, Given::Purpose::inspect);
    const auto chosen = toolkit_to_judge(call, intent);
    const Toolkit toolkit({.prefix = chosen.prefix}, {}, call.console.observer());
    const bool is_projects = intent.where == Origin::project;
    auto variables = is_projects ? intent.project->variables : Variables();
    variables.insert(call.environment.begin(), call.environment.end());
    auto findings = toolkit.diagnose(variables, intent.request.for_path);
    if (const auto difference = is_projects ? difference_from_project(*intent.project, intent.settings) : "";
        !difference.empty()) {
        findings.insert(findings.begin(), {.check = "project",
                                           .state = Finding::State::problem,
                                           .text = difference,
                                           .remedies = hint::run("{} brings them into step", "install")});
    }
    std::size_t problems = 0;
    auto json = Json::array();
    for (const auto& [check, state, text, as_flags, remedies] : findings) {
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
            .examples = {"doctor", "doctor -p ~/cuda-12", "doctor --for .venv"},
            .options =
                Options{prefix_option(), for_option()} + source_options() + trust_options() + cache_options(),
            .run = run_doctor};
}

}  // namespace minictk::cli
