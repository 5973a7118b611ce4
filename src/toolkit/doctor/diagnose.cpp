#include <algorithm>
#include <set>

#include "base/sys/machine.hpp"
#include "base/text/text.hpp"
#include "detect/probe.hpp"
#include "install/layout/placement.hpp"
#include "install/prefix/prefix.hpp"
#include "model/catalog/catalog.hpp"
#include "resolve/fit.hpp"
#include "spec/names.hpp"
#include "toolkit/doctor/doctor.hpp"
#include "toolkit/doctor/test_kernel.hpp"
#include "toolkit/environment/activate.hpp"

namespace minictk::doctor {
namespace {

using State = Finding::State;

Finding check_files(const sys::Path& root, const Receipt& receipt, const Reporter& reporter) {
    prefix::Disk disk(root, receipt, reporter);
    std::vector<std::string> damaged;
    for (const auto& [path, entry] : disk.listed()) {
        if (!disk.seems_intact(entry)) damaged.push_back(path.str());
    }
    if (damaged.empty())
        return {.check = "files", .text = fmt::format("all {} files are in place", disk.listed().size())};
    return {.check = "files",
            .state = State::problem,
            .text = "changed or missing: " + join_some(damaged),
            .remedies = hint::run("run {}", "verify --repair")};
}

bool is_for_running_only(const Receipt& receipt) {
    return !receipt.components.empty() && std::ranges::all_of(receipt.components, [](const auto& component) {
        return component.artifact.file_set == FileSet::runtime;
    });
}

Finding check_components(const Receipt& receipt) {
    std::map<ComponentId, std::vector<std::string>> missing;  // with the components that need each
    for (const auto& [artifact, exclude, files] : receipt.components) {
        for (const auto& need : artifact.needs)
            missing[{need, component_id(artifact).second}].push_back(artifact.label());
    }
    for (const auto& component : receipt.components) missing.erase(component_id(component.artifact));
    if (missing.empty())
        return {.check = "components", .text = "every component's dependencies are installed"};
    std::vector<std::string> gaps;
    std::set<std::string> names;
    for (const auto& [id, needing] : missing) {
        gaps.push_back(fmt::format("{} (needed by {})", id.first, join(needing, ", ")));
        names.insert(id.first);
    }
    return {.check = "components",
            .state = State::problem,
            .text = "missing component: " + join(gaps, ", "),
            .remedies = hint::add_component(join({names.begin(), names.end()}, ","))};
}

Finding check_libraries(const sys::Path& root, const Receipt& receipt, const Variables& environment) {
    const auto missing = receipt.platform.name == sys::host_platform()
                             ? detect::missing_libraries(root, receipt, environment)
                             : std::nullopt;
    if (!missing) {
        return {.check = "libraries",
                .state = State::skipped,
                .text = fmt::format("the libraries' dependencies can be checked only with ldd, on {}",
                                    receipt.platform.name)};
    }
    if (missing->empty()) return {.check = "libraries", .text = "every library finds its dependencies"};
    std::vector<std::string> gaps;
    std::vector<std::string> from_toolkit;
    for (const auto& [library, needing] : *missing) {
        gaps.push_back(fmt::format("{} (needed by {})", library, needing));
        if (spec::is_toolkit_file(library)) from_toolkit.push_back(library);
    }
    return {.check = "libraries",
            .state = State::problem,
            .text = "missing library: " + join(gaps, ", "),
            .remedies = from_toolkit.empty() ? "install the system's packages that have them"
                                             : hint::add_component(join(from_toolkit, ","))};
}

/// Returns a finding that says why no kernel can be compiled, or nothing if compiling is worth trying.
std::optional<Finding> why_compiler_is_unusable(const sys::Path& root, const Receipt& receipt,
                                                const Variables& environment) {
    if (receipt.platform.name != sys::host_platform()) {
        return Finding{
            .check = "compile",
            .state = State::skipped,
            .text = fmt::format("a {} toolkit cannot compile on this machine", receipt.platform.name)};
    }
    if (!sys::find_program(sys::text(root / "bin" / "nvcc"), environment)) {
        return Finding{.check = "compile",
                       .state = State::problem,
                       .text = "missing component: cuda_nvcc, so nothing can be compiled",
                       .remedies = hint::add_component("cuda_nvcc")};
    }
    for (const auto& [artifact, exclude, files] : receipt.components) {
        const auto lost = layout::Placement(receipt.platform, artifact, exclude).excluded_defaults();
        if (lost.empty()) continue;
        return Finding{
            .check = "compile",
            .state = State::problem,
            .text = fmt::format("the exclusion '{}' left out {}, which nvcc links by default",
                                join(exclude, "' or '"), join(lost, " and ")),
            .remedies = hint::run("run {}",
                                  fmt::format("install {} --mode add -c {} --files {}{}",
                                              receipt.cuda.label(), artifact.name, name_of(artifact.file_set),
                                              artifact.target ? fmt::format(" --target-platform {}",
                                                                            artifact.target->name)
                                                              : "")) |
                        hint::set("take that pattern out of {}", "--exclude")};
    }
    return std::nullopt;
}

}  // namespace

std::vector<Finding> diagnose(toolkit::Job& job, toolkit::OpenToolkit& toolkit) {
    const auto& reporter = job.reporter;
    const auto& variables = job.settings.variables;
    const auto& [root, receipt, leases] = toolkit;
    std::vector<Finding> findings{check_files(root, receipt, reporter), check_components(receipt)};
    if (auto difference = toolkit::difference_from_project(job, toolkit); !difference.empty()) {
        findings.insert(
            findings.begin(),
            {.check = "project",
             .state = State::problem,
             .text = std::move(difference),
             .remedies = hint::run("{} brings the lock file and the toolkit up to date", "install")});
    }
    const auto environment = environment::activate(job, toolkit, {.is_trial = true}).applied_to(variables);
    std::optional<TestKernel> kernel;
    if (is_for_running_only(receipt)) {
        findings.push_back(check_libraries(root, receipt, environment));
    } else if (const auto unusable = why_compiler_is_unusable(root, receipt, variables)) {
        findings.push_back(*unusable);
    } else {
        kernel.emplace(sys::find_program(sys::text(root / "bin" / "nvcc"), variables).value(), receipt.cuda,
                       environment);
        findings.push_back(kernel->compile());
    }
    const bool compiles = kernel && findings.back().state == State::ok;
    for (const auto target : Platform::all()) {
        const auto is_for_it = [&](const auto& component) { return component.artifact.target == target; };
        if (kernel && std::ranges::any_of(receipt.components, is_for_it))
            findings.push_back(kernel->link_for(target));
    }

    if (const auto other = check_other_cuda(toolkit, environment)) findings.push_back(*other);
    // Uses the activated environment: if a forward-compatibility package is on the library path, programs
    // load its driver.
    const auto machine = detect::find_machine(environment);
    const auto* needs = is_build_folder(job.request.for_path) ? nullptr : job.facts.needs();
    if (is_build_folder(job.request.for_path))
        findings.push_back(check_build(job.request.for_path, toolkit, reporter));
    if (needs != nullptr)
        std::ranges::copy(check_needs(job, &toolkit, machine), std::back_inserter(findings));
    bool can_run = compiles && machine.cuda && !machine.lacks_libcuda;
    for (auto finding : check_machine(receipt, machine)) {
        // The Python packages decide CUDA's major version, so the hint must not suggest another CUDA, which
        // would be refused.
        if (needs != nullptr && needs->python && machine.cuda && !machine.lacks_libcuda &&
            is_among(finding.check, {"driver", "gpu"}) && finding.state != State::ok)
            finding.remedies =
                finding.check == "driver"
                    ? Hint("upgrade the driver") | "install builds of the packages for an older CUDA" |
                          resolve::forward_compatibility(receipt.cuda, receipt.platform, machine)
                    : Hint("install builds of the packages for a CUDA that suits this GPU");
        findings.push_back(finding);
        can_run = can_run && (finding.state != State::problem || finding.check == "cudnn");
    }
    if (can_run) findings.push_back(kernel->run());
    reporter.check();
    return findings;
}

}  // namespace minictk::doctor
