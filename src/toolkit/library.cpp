#include "toolkit/doctor/doctor.hpp"
#include "toolkit/environment/activate.hpp"
#include "toolkit/releases.hpp"

// The functions of include/minictk. Each makes a `Job` as the command of the same name does.
namespace minictk {
namespace {

using toolkit::Job;

/// Calls `operation` with a new job, and turns the standard library's system and memory errors into `Error`.
template <class Operation>
auto with_job(toolkit::Inputs inputs, Operation operation) try {
    Job job(std::move(inputs));
    return operation(job);
} catch (const std::system_error& error) {
    throw failed(error.what());
} catch (const std::bad_alloc&) {
    throw out_of_memory();
}

SharedToolkit in_use(Job& job) {
    const auto used = std::make_shared<toolkit::OpenToolkit>(toolkit::use_toolkit(job.to_run()));
    return {.prefix = used->folder, .use = used};
}

}  // namespace

Outcome install(const Request& request, const Target& target, const Settings& settings,
                const Observer& observer) {
    return with_job(
        {.request = request, .target = target, .settings = settings, .observer = observer}, [](Job& job) {
            const auto [installed, selection, statuses, removed, has_changed] =
                toolkit::sync(job.to_install());
            Outcome outcome{.version = selection.releases.front().version.label(),
                            .host_platform = std::string(selection.platform.name),
                            .prefix = installed.folder,
                            .cache_key = toolkit::cache_key(job, selection),
                            .removed = removed,
                            .changed = has_changed};
            for (const auto& artifact : selection.artifacts) {
                if (const auto status = statuses.find(artifact.label()); status != statuses.end()) {
                    outcome.components.push_back({artifact.release.product, artifact.name, artifact.version,
                                                  artifact.sha256.hex(), artifact.size, status->second});
                } else {
                    outcome.skipped.push_back(artifact.label());
                }
            }
            return outcome;
        });
}

SharedToolkit project_toolkit(const Request& request, const Target& target, const Settings& settings,
                              const Observer& observer) {
    return with_job({.request = request, .target = target, .settings = settings, .observer = observer},
                    in_use);
}

SharedToolkit shared_toolkit(const Request& request, const Settings& settings, const Observer& observer) {
    return with_job({.request = request, .settings = settings, .observer = observer}, in_use);
}

std::vector<ReleaseFit> fit_releases(const Settings& settings) {
    return with_job({.settings = settings}, toolkit::fit_releases);
}

Toolkit::Toolkit(Target target, Settings settings, Observer observer)
    : target_(std::move(target)), settings_(std::move(settings)), observer_(std::move(observer)) {}

Variables Toolkit::environment(const Variables& variables, const std::filesystem::path& for_path) const {
    return with_job(
        {.request = {.for_path = for_path}, .target = target_, .settings = settings_, .observer = observer_},
        [&](Job& job) {
            job.settings.variables = variables;
            auto opened = toolkit::open(job.to_inspect());
            return environment::activate(job, opened).applied_to(variables);
        });
}

std::vector<Finding> Toolkit::diagnose(const Variables& variables,
                                       const std::filesystem::path& for_path) const {
    return with_job(
        {.request = {.for_path = for_path}, .target = target_, .settings = settings_, .observer = observer_},
        [&](Job& job) {
            job.settings.variables = variables;
            auto opened = toolkit::open(job.to_inspect());
            return doctor::diagnose(job, opened);
        });
}

Verification Toolkit::verify() const {
    return with_job({.target = target_, .settings = settings_, .observer = observer_},
                    [](Job& job) { return toolkit::verify(job.to_inspect(), false).second; });
}

}  // namespace minictk
