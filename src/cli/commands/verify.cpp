#include "cli/commands/commands.hpp"

namespace minictk::cli {
namespace {

int run_verify(const Call& call) {
    const bool repairs = call.arguments.has("--repair");
    CommandJob job(call, repairs ? &Job::to_repair : &Job::to_inspect);
    const auto [toolkit, result] = toolkit::verify(job, repairs);
    const auto& root = toolkit.folder;
    const auto& problems = result.problems;
    const auto difference = toolkit::difference_from_project(job, toolkit);
    const auto state_of = [](const auto& problem) { return problem.is_missing ? "missing" : "changed"; };

    if (call.wants_json()) {
        const auto describe = [&](const Verification::Problem& problem) -> Json {
            return Json::object().set("path", problem.path).set("state", state_of(problem));
        };
        call.console.print(Json::object()
                               .set("prefix", sys::text(root))
                               .set("checked", result.checked)
                               .set("problems", Json::array(problems, describe))
                               .set("repaired", repairs && !problems.empty())
                               .set("fetched", result.fetched)
                               .set("out_of_step", difference));
    } else {
        for (const auto& problem : problems)
            call.console.line(fmt::format("{}: {}", state_of(problem), problem.path));
        const auto where = sys::text(root);
        if (problems.empty())
            call.console.summary(where + " is intact: checked " + counted(result.checked, "file"));
        if (!problems.empty() && repairs)
            call.console.summary("Repaired " + counted(problems.size(), "file") + " in " + where);
    }
    if (!difference.empty() && problems.empty() && !repairs)
        throw Error(ErrorKind::check, difference,
                    hint::run("{} brings the lock file and the toolkit up to date", "install"));
    if (!difference.empty()) call.console.warn(difference);
    if (problems.empty() || repairs) return 0;
    std::vector<std::string> paths;
    std::vector<std::string> foreign;
    for (const auto& problem : problems) {
        paths.push_back(problem.path);
        if (problem.is_foreign && !problem.is_missing) foreign.push_back(problem.path);
    }
    throw Error(
        ErrorKind::check, fmt::format("{} differs from its receipt in {}", sys::text(root), join_some(paths)),
        hint::run("{} repairs it" +
                      (foreign.empty() ? ""
                                       : ", once you have moved away the files that minictk did not write: " +
                                             join_some(foreign)),
                  "verify --repair"));
}

}  // namespace

Command verify_command() {
    const Options own{prefix_option(),
                      cuda_option(),
                      {"--repair", "", "Repair changed or missing files by fetching their components again"}};
    return {.name = "verify",
            .summary = "Hash a toolkit's files and compare them with the hashes recorded at installation",
            .examples = {"verify", "verify --repair --mirror /srv/cuda"},
            .options = own + source_options() + cache_options(),
            .run = run_verify};
}

}  // namespace minictk::cli
