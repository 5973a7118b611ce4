#include <array>

#include "base/sys/folder.hpp"
#include "cli/commands/commands.hpp"
#include "toolkit/doctor/doctor.hpp"
#include "toolkit/python/attach.hpp"

namespace minictk::cli {
namespace {

int run_doctor(const Call& call) {
    CommandJob job(call, &Job::to_inspect);
    job.facts.memory = {};  // ignore cached facts, and read every file again
    const auto* needs = doctor::is_build_folder(job.request.for_path) ? nullptr : job.facts.needs();
    // An attached environment has its own toolkit. If there is no toolkit to check, the environment or
    // program that `--for` names is checked on its own.
    const auto attached = needs != nullptr && needs->python && !call.arguments.has("--prefix")
                              ? toolkit::attached_toolkits(needs->python->site)
                              : std::vector<sys::Path>();
    if (!attached.empty()) job.location = {.folder = attached.front()};
    const bool is_new_project = job.location.is_projects() && !sys::is_present(job.project->lock_file());
    const bool has_none = needs != nullptr &&
                          (job.location.is_default || !attached.empty() || is_new_project) &&
                          !sys::is_present(job.location.folder);
    auto toolkit = has_none ? toolkit::OpenToolkit() : toolkit::open(job);
    const auto findings = has_none ? doctor::check_needs(job, nullptr, detect::find_machine(call.environment))
                                   : doctor::diagnose(job, toolkit);
    std::size_t problems = 0;
    auto json = Json::array();
    for (const auto& [check, state, text, remedies] : findings) {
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
                               .set("prefix", sys::text(toolkit.folder))
                               .set("ok", problems == 0)
                               .set("findings", std::move(json)));
    }
    return problems == 0 ? 0 : static_cast<int>(ErrorKind::failure);
}

}  // namespace

Command doctor_command() {
    return {.name = "doctor",
            .summary = "Compile a small kernel with the toolkit, and report any problems",
            .examples = {"doctor", "doctor -p ~/cuda-12", "doctor --for .venv", "doctor --for build"},
            .options = Options{prefix_option(),
                               cuda_option(),
                               {"--for", "PATH",
                                "Also check that the toolkit suits this Python environment or program, or "
                                "that this build folder uses no other CUDA",
                                Option::Count::repeated}} +
                       fetch_options(),
            .run = run_doctor};
}

}  // namespace minictk::cli
