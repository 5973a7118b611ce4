#include "cli/commands/commands.hpp"
#include "cli/invocation/options.hpp"
#include "cli/invocation/project.hpp"

namespace minictk::cli {
namespace {

const char* state_of(const Verification::Problem& problem) {
    return problem.is_missing ? "missing" : "changed";
}

int run_verify(const Call& call) {
    const bool repairs = call.arguments.has("--repair");
    auto settings = read_sources(call);
    read_cache(call, settings);
    auto toolkit = repairs ? Toolkit(read_prefix(call), settings, call.console.observer())
                           : open_toolkit(call, settings);
    const auto& root = toolkit.prefix();
    const auto result = repairs ? toolkit.repair() : toolkit.verify();
    const auto& problems = result.problems;

    if (call.wants_json()) {
        const auto describe = [](const Verification::Problem& problem) -> Json {
            return Json::object().set("path", problem.path).set("state", state_of(problem));
        };
        call.console.print(Json::object()
                               .set("prefix", sys::text(root))
                               .set("checked", result.checked)
                               .set("problems", Json::array(problems, describe))
                               .set("repaired", repairs && !problems.empty())
                               .set("fetched", result.fetched));
    } else {
        for (const auto& problem : problems)
            call.console.line(fmt::format("{}: {}", state_of(problem), problem.path));
        if (problems.empty())
            call.console.summary(
                fmt::format("{} is intact: checked {}", sys::text(root), counted(result.checked, "file")));
        if (!problems.empty() && repairs)
            call.console.summary(
                fmt::format("Repaired {} in {}", counted(problems.size(), "file"), sys::text(root)));
    }
    if (problems.empty() || repairs) return 0;
    std::vector<std::string> paths;
    std::vector<std::string> foreign;
    for (const auto& problem : problems) {
        paths.push_back(problem.path);
        if (problem.is_foreign && !problem.is_missing) foreign.push_back(problem.path);
    }
    throw Error(ErrorKind::check,
                fmt::format("{} differs from its receipt in {}", sys::text(root), join_some(paths)),
                "`minictk verify --repair` mends it" +
                    (foreign.empty()
                         ? ""
                         : ", once you have moved away what minictk did not write: " + join_some(foreign)));
}

}  // namespace

Command verify_command() {
    const Options own{prefix_option(),
                      {"--repair", "", "Fetch again the components whose files are changed or missing"}};
    return {.name = "verify",
            .summary = "Hash a toolkit's files and compare them with its receipt",
            .examples = {"verify", "verify --repair --mirror /srv/cuda"},
            .options = own + source_options() + cache_options(),
            .run = run_verify};
}

}  // namespace minictk::cli
