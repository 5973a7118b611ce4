#include <algorithm>

#include "model/catalog/catalog.hpp"
#include "resolve/fit.hpp"
#include "toolkit/doctor/doctor.hpp"
#include "toolkit/python/attach.hpp"
#include "toolkit/python/runtimes.hpp"

namespace minictk::doctor {
namespace {

using State = Finding::State;
using Names = std::vector<std::string>;

Finding of_needs(State state, std::string text, Hint hint = {}) {
    return {.check = "for", .state = state, .text = std::move(text), .remedies = std::move(hint)};
}

class NeedsChecker {
public:
    NeedsChecker(toolkit::Job& job, const toolkit::OpenToolkit* toolkit)
        : job_(job), needs_(*job.facts.needs()), toolkit_(toolkit) {
        if (needs_.python) toolkits_ = toolkit::attached_toolkits(needs_.python->site);
        is_attached_ = !toolkits_.empty();
        if (toolkit != nullptr) toolkits_.insert(toolkits_.begin(), toolkit->folder);
        std::ranges::copy(toolkit::runtime_folders(job), std::back_inserter(toolkits_));
    }

    std::vector<Finding> run() {
        const auto right_one =
            "use CUDA " + needs_.cuda.label() + (needs_.cuda.numbers().size() == 1 ? ".x" : "");
        if (const auto misfit = toolkit_ != nullptr ? needs_.misfit(toolkit_->receipt.cuda) : "";
            !misfit.empty())
            return {of_needs(State::problem, misfit,
                             is_attached_ || job_.request.for_path.empty() ? supply() : right_one)};
        Names packages;
        for (const auto& want : needs_.wants) {
            if (!is_among(want.package, packages)) packages.push_back(want.package);
        }
        for (const auto& package : packages) check_package(package);
        if (is_attached_ && !toolkit::is_attachment_current(needs_))
            findings_.push_back(of_needs(State::problem,
                                         "the environment or its toolkits have changed since it was attached",
                                         supply()));
        if (toolkit_ == nullptr) {
            findings_.push_back(of_needs(State::skipped, "there is no toolkit here, so nothing was compiled",
                                         packages.empty() ? supply() : Hint()));
            return std::move(findings_);
        }
        check_components();
        if (const auto warning = needs_.other_minor(toolkit_->receipt.cuda); !warning.empty())
            findings_.push_back(of_needs(State::warning, warning, right_one));
        if (std::ranges::all_of(findings_, [](const Finding& finding) { return finding.state == State::ok; }))
            findings_.push_back(of_needs(State::ok, "the toolkit fits " + needs_.who));
        return std::move(findings_);
    }

private:
    /// Returns a hint with the command that supplies everything that is needed.
    [[nodiscard]] Hint supply() const {
        if (job_.request.for_path.empty() && !is_attached_) return hint::run("run {}", "install");
        const auto path =
            sys::text(job_.request.for_path.empty() ? needs_.python->root : job_.request.for_path);
        const auto word = path.find_first_of(" \t'\"$`\\;&|<>()*?[]{}!#~") == std::string::npos
                              ? path
                              : quoted_for_sh(path);
        const bool can_attach = needs_.python && !needs_.python->interpreter.empty() && !sys::on_windows;
        return (can_attach ? hint::run("run {}", "attach " + word) : Hint()) |
               (is_attached_ ? Hint() : fmt::format("start it with `minictk run --for {} -- COMMAND`", word));
    }

    /// Returns a hint for getting these components or libraries. It suggests adding them to the toolkit only
    /// if they are for the toolkit's own major version.
    [[nodiscard]] Hint add(const Names& names) const {
        const auto is_other_majors = [&](const detect::Want& want) {
            return is_among(want.library, names) && std::ranges::count(needs_.majors, want.major) == 0;
        };
        const bool can_add = toolkit_ != nullptr && !is_attached_ && !job_.request.for_path.empty() &&
                             std::ranges::none_of(needs_.wants, is_other_majors);
        return can_add ? hint::add_component(join(names, ",")) : supply();
    }

    void check_package(const std::string& package) {
        std::map<sys::Path, Names> by_folder;
        Names missing;
        Names unreached;
        for (const auto& want : needs_.wants) {
            if (want.package != package) continue;
            const auto path = toolkit::where_is(want, toolkits_);
            if (!want.clash.empty()) {
                findings_.push_back(
                    of_needs(State::warning, want.clash,
                             "if it fails, install builds of both for the same major version of CUDA"));
            } else if (!path.empty()) {
                by_folder[path.parent_path()].push_back(want.library);
                // An extension can use a library that PyTorch has already loaded.
                const auto is_torchs = [&](const detect::Want& other) {
                    return other.package == "torch" && other.library == want.library;
                };
                if (needs_.python && toolkit_ == nullptr && !is_attached_ && !want.finds_it &&
                    std::ranges::none_of(needs_.wants, is_torchs))
                    unreached.push_back(want.library);
            } else if (const auto* product = catalog().find_elsewhere(want.library)) {
                findings_.push_back(of_needs(
                    want.is_optional ? State::warning : State::problem,
                    fmt::format("{} needs {}{}, and minictk does not install {}", package, want.library,
                                want.is_optional ? " for a plug-in" : "", product->title),
                    product->remedy));
            } else if (want.is_optional) {
                findings_.push_back(of_needs(
                    State::warning,
                    fmt::format("{} has a plug-in that needs {}, which is missing", package, want.library),
                    "if you use that plug-in, install NVIDIA's wheel with that library"));
            } else {
                missing.push_back(want.library);
            }
        }
        Names places;
        for (const auto& [folder, libraries] : by_folder)
            places.push_back(join(libraries, ", ") + " in " + sys::text(folder));
        if (!places.empty()) findings_.push_back(of_needs(State::ok, package + " has " + join(places, "; ")));
        if (!unreached.empty())
            findings_.push_back(
                of_needs(State::problem,
                         fmt::format("{} does not find {} there by itself", package, join(unreached, ", ")),
                         supply()));
        if (!missing.empty())
            findings_.push_back(of_needs(State::problem,
                                         fmt::format("{} needs {}, which {} missing", package,
                                                     join(missing, ", "), missing.size() > 1 ? "are" : "is"),
                                         add(missing)));
    }

    /// Checks that the components which builds need are installed.
    void check_components() {
        auto missing = needs_.toolkit.components;
        std::erase_if(missing, [&](const std::string& name) {
            const auto is_it = [&](const auto& had) {
                return component_id(had.artifact) == ComponentId(name, "");
            };
            return name.find(".so") != std::string::npos || needs_.python->components.contains(name) ||
                   std::ranges::any_of(toolkit_->receipt.components, is_it);
        });
        if (!missing.empty())
            findings_.push_back(of_needs(
                State::problem, fmt::format("{} needs {}", needs_.who, join(missing, ", ")), add(missing)));
    }

    toolkit::Job& job_;
    const detect::Needs& needs_;
    const toolkit::OpenToolkit* toolkit_;
    std::vector<sys::Path> toolkits_;
    bool is_attached_ = false;
    std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> check_needs(toolkit::Job& job, const toolkit::OpenToolkit* toolkit,
                                 const Machine& machine) {
    const auto& needs = *job.facts.needs();
    if (needs.majors.empty() && toolkit == nullptr) throw resolve::no_cuda_in(needs);
    auto findings = NeedsChecker(job, toolkit).run();
    const auto misfit = needs.python && needs.python->torch
                            ? resolve::torch_misfit(*needs.python->torch, machine)
                            : std::nullopt;
    if (misfit) findings.push_back(of_needs(State::problem, misfit->first, misfit->second));
    return findings;
}

}  // namespace minictk::doctor
