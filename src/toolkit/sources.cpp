#include "toolkit/sources.hpp"

#include <algorithm>

#include "base/sys/folder.hpp"
#include "detect/python/python.hpp"
#include "model/catalog/catalog.hpp"
#include "resolve/select.hpp"
#include "spec/releases.hpp"

namespace minictk::toolkit {
namespace {

/// Adds the components that a name stands for, and all their dependencies.
void add_with_needs(const std::string& name, std::set<std::string>& components) {
    if (!components.insert(name).second) return;
    for (const auto* lists : {&catalog().groups, &catalog().needs}) {
        if (!lists->contains(name)) continue;
        for (const auto& other : lists->at(name)) add_with_needs(other, components);
    }
    if (name == "all") components.insert(catalog().toolkit.begin(), catalog().toolkit.end());
}

/// Returns the component or product that provides the used name. The release matters, because some files have
/// moved from one component to another.
Wanted wanted_by(const detect::Use& use, const Version& release) {
    auto name = spec::read_file_name(use.name, release);
    if (!name) name = spec::read_name(use.name, {}, release);
    if (!name->product.empty())
        return {name->product, name->product + '=' + spec::product_version_for(*name).value_or("latest"),
                use};
    const auto is_in_release = [&](const std::string& component) {
        return std::ranges::any_of(known_versions(component), [&](const KnownVersion& known) {
            return is_among(release.label(), known.releases);
        });
    };
    const auto holder = std::ranges::find_if(name->meanings, is_in_release);
    return {holder != name->meanings.end() ? *holder : name->meanings.front(), "", use};
}

/// Returns true if the use names a shared library with a version number that this release's library does not
/// have.
bool is_of_other_release(const detect::Use& use, const Version& release) {
    const auto name =
        use.name.find(".so.") != std::string::npos ? spec::read_file_name(use.name) : std::nullopt;
    const auto series = name && name->product.empty() ? spec::series_with({*name}) : std::set<Version>();
    return !series.empty() && std::ranges::none_of(series, [&](const Version& one) {
        return one.number(0) == release.number(0);
    });
}

/// Returns true if the Python environment already has the product. A second copy would clash with the copy
/// that Python's packages load.
bool comes_with_python(const std::string& product, Job& job) {
    const auto* needs = job.facts.needs();
    return needs != nullptr && needs->python &&
           needs->python->components.contains(catalog().products.at(product).defaults.front());
}

/// Fills in the download sizes, and marks the products that are unavailable.
void ask_sources(std::vector<Wanted>& wanted, const Job& job, const spec::Spec& project,
                 const std::vector<std::string>& versions, const Reporter& reporter) {
    // This job is silent and does not retry: the install reports problems with the sources later, and a size
    // is not worth a long wait.
    auto inputs = job.inputs_for({});
    inputs.observer.on_event = {};
    inputs.settings.retries = 0;
    inputs.settings.stall_timeout = std::min(inputs.settings.stall_timeout, std::chrono::seconds(10));
    Job quiet(std::move(inputs));
    const resolve::Options options{.platforms = project.hosts.empty() ? std::vector{spec::platform_or_own("")}
                                                                      : project.hosts};
    const auto archives_of = [&](const spec::Spec& spec) {
        return resolve::from_manifests(quiet.session(), spec, options)
            .lock_file.artifacts.at(options.platforms.front().name);
    };
    std::vector<Artifact> toolkit;
    try {
        toolkit = archives_of({.cuda = project.cuda, .components = {{"all"}}});
    } catch (const Error& error) {
        reporter.check();
        return reporter.note(
            fmt::format("sizes are not known, and products are not checked: {}", error.what()));
    }
    for (auto& one : wanted) {
        if (one.with.empty()) {
            const auto size_of = [&](const std::string& component) {
                const auto found = std::ranges::find(
                    toolkit, component, [](const auto& archive) { return component_id(archive).first; });
                return found != toolkit.end() ? found->size : 0;
            };
            one.size = size_of(one.name);
            if (one.size == 0U && catalog().parts.contains(one.name))
                one.size = size_of(catalog().parts.at(one.name).whole);
        } else if (one.status != Wanted::Status::present) {
            try {
                const spec::Requirement version{one.with.substr(one.name.size() + 1)};
                const auto with_cuda = [&](const spec::Requirement& cuda) {
                    return archives_of(
                        {.cuda = cuda, .components = {{"cuda_cudart"}}, .products = {{one.name, version}}});
                };
                // If the product is unavailable for any listed release, the whole project would fail to lock.
                for (const auto& cuda : versions) {
                    if (versions.size() > 1 && cuda != project.cuda.text) with_cuda({cuda});
                }
                for (const auto& archive : with_cuda(project.cuda)) {
                    if (archive.release.product == one.name) one.size = one.size.value_or(0) + archive.size;
                }
            } catch (const Error& error) {
                reporter.check();
                reporter.warn(
                    fmt::format("leaving out {}, which {} uses: {}", one.name, one.use.place, error.what()));
                one.status = Wanted::Status::unavailable;
            }
        }
    }
}

}  // namespace

std::vector<detect::Use> take_source_trees(Inputs& inputs, bool keeps_rest) {
    auto& request = inputs.request;
    const auto& environment = inputs.settings.variables;
    const Reporter reporter(inputs.observer);
    auto paths = std::exchange(request.more_for_paths, {});
    if (!request.for_path.empty()) paths.insert(paths.begin(), std::exchange(request.for_path, {}));
    std::vector<detect::Use> uses;
    for (const auto& path : paths) {
        if (detect::is_source_tree(path, environment)) {
            const auto own = detect::uses_in(path, environment, reporter);
            uses.insert(uses.end(), own.begin(), own.end());
            const auto python = detect::find_python(path, environment);
            const auto is_named = [&](const sys::Path& other) { return sys::is_same(other, python->root); };
            const bool has_more = python ? std::ranges::none_of(paths, is_named)
                                         : (request.version.empty() || own.empty()) &&
                                               detect::has_cuda_programs(path, environment);
            const bool stays = keeps_rest && has_more;
            if (own.empty() && !stays)
                reporter.note(fmt::format("the sources in {} do not use CUDA", sys::text(path)));
            if (!stays) continue;
        }
        (request.for_path.empty() ? request.for_path : request.more_for_paths.emplace_back()) = path;
    }
    return uses;
}

std::vector<Wanted> wanted_for(const std::vector<detect::Use>& uses, Job& job, const spec::Spec& spec,
                               const std::vector<std::string>& versions,
                               const std::vector<std::string>& named, const Reporter& reporter) {
    if (uses.empty()) return {};
    const auto release = spec::release_version(cuda_product, spec.cuda.text, job.session().all_pins());
    std::set<std::string> present;
    for (const auto& text : spec::split_names(named)) {
        for (const auto& name : project::meanings_of(text)) add_with_needs(name, present);
    }
    std::vector<Wanted> wanted;
    std::set<std::string> coming;
    for (const bool is_extra : {false, true}) {
        for (const auto& use : uses) {
            if (use.is_extra != is_extra) continue;
            auto one = wanted_by(use, release);
            if (is_of_other_release(use, release)) {
                reporter.warn(
                    fmt::format("leaving out {}, which {} uses: CUDA {} has another version of that library",
                                use.name, use.place, release.label()));
                continue;
            }
            if (std::ranges::count(wanted, one.name, &Wanted::name) > 0) continue;
            const bool is_present =
                one.with.empty() ? present.contains(one.name)
                                 : spec.products.contains(one.name) || comes_with_python(one.name, job);
            if (is_extra && (is_present || coming.contains(one.name))) continue;
            if (!is_extra) add_with_needs(one.name, coming);
            one.status = is_present ? Wanted::Status::present
                         : is_extra ? Wanted::Status::extra
                                    : Wanted::Status::added;
            wanted.push_back(std::move(one));
        }
    }
    std::ranges::sort(wanted, {}, [](const Wanted& one) { return std::pair(!one.with.empty(), one.name); });
    ask_sources(wanted, job, spec, versions, reporter);
    return wanted;
}

project::Edit edit_for(const std::vector<Wanted>& wanted, Wanted::Status status) {
    project::Edit edit;
    for (const auto& one : wanted) {
        if (one.status == status)
            one.with.empty() ? edit.add.push_back(one.name) : edit.with.push_back(one.with);
    }
    return edit;
}

}  // namespace minictk::toolkit
