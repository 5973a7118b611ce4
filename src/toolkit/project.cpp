#include "project/project.hpp"

#include <algorithm>

#include "install/prefix/workspace.hpp"
#include "model/formats/documents.hpp"
#include "project/lockfile/lockfile.hpp"
#include "resolve/components.hpp"
#include "spec/names.hpp"
#include "spec/releases.hpp"
#include "toolkit/api.hpp"
#include "toolkit/mirror/mirror.hpp"

// Writing a request down: as a project's file, a lock file or a mirror.
namespace minictk {

void check_project(const Project& project, const Settings& settings) {
    const auto& request = project.request;
    const auto pins = Session(settings, {}).all_pins();
    intent::check_values(project, pins);
    const auto products = choose::products_named(request.with, pins);
    const auto release = choose::release_version(cuda_product, request.version, pins);
    auto all = products;
    all[std::string(cuda_product)] = request.version;
    for (const auto& [product, text] : all) {
        const auto version = choose::release_version(product, text, pins);
        if (!trim(settings.base_url).empty() || settings.allow_unpinned ||
            std::ranges::binary_search(choose::pinned_versions(product, pins), version))
            continue;
        throw bad_usage(
            release_title(product, version) + " is not pinned, so it would be refused",
            hint::because(choose::nearby_releases(product, version, pins),
                          hint::set("name a pins file from `minictk pins add` with {}", "--pins")));
    }
    auto hosts = choose::platforms_named(project.platforms);
    if (hosts.empty()) hosts = {choose::platform_or_own("")};
    formats::using_key(project, "components", [&] {
        choose::check_names({.platform = hosts.front(),
                             .components = request.components,
                             .targets = choose::targets_of(hosts.front(), hosts, request.target_platforms),
                             .hosts = hosts},
                            release, products);
    });
    static_cast<void>(project.toolkit_folder());  // called only for the errors that it throws
}

void write_project(const Project& project, const Settings& settings, const Observer& observer) {
    auto tidy = project;
    in_session(settings, observer, [&](Session& session) {
        api::fit_request(session, tidy.request);
        if (tidy.platforms.empty() && !tidy.request.host_platform.empty())
            tidy.platforms = {tidy.request.host_platform};
        check_project(tidy, settings);
        const auto cuda = choose::release_version(cuda_product, tidy.request.version, session.all_pins());
        api::warn_of_misfits(session,
                             {.releases = {{.product = std::string(cuda_product), .version = cuda}}});
    });
    tidy.request.components = choose::split_names(tidy.request.components);
    for (auto* list : {&tidy.request.with, &tidy.request.target_platforms, &tidy.platforms})
        *list = choose::split_lists(*list);
    prefix::OutputFile(tidy.file, Reporter(observer)).write(formats::write_project(tidy));
}

LockOutcome lock(const Request& request, const LockOptions& options, const Settings& settings,
                 const Observer& observer) {
    return api::with_intent(
        {.purpose = Given::Purpose::select, .request = request, .settings = settings}, observer,
        [&](Session& session, const Intent& intent) {
            const auto output = options.output.empty() || sys::is_stream(options.output)
                                    ? options.output
                                    : sys::real_path(options.output);
            const bool is_projects_own =
                intent.project && output == sys::real_path(intent.project->lock_file());
            const auto owner = options.output.parent_path() / formats::project_file_name;
            if (!is_projects_own && options.output.filename() == "minictk.lock" && sys::is_present(owner)) {
                throw bad_usage(
                    fmt::format("{} is the lock file of the project beside it, and follows only that",
                                sys::text(output)),
                    hint::set("name another file with {}", "--output") |
                        ("change " + sys::text(std::filesystem::absolute(owner)) + " and name no version"));
            }
            const bool is_from_manifests = request.project.empty() && request.lock.empty();
            auto lock_file =
                lockfile::obtain(
                    session, intent, {.platforms = choose::platforms_named(options.platforms)},
                    {.contents = options.contents, .writes = is_projects_own, .replaces_unreadable = true})
                    .lock_file;
            api::warn_of_misfits(session, lock_file);
            if (is_from_manifests || (!intent.project && !options.exclude.empty()))
                lock_file.exclude = options.exclude;
            choose::exclusions(lock_file.exclude);  // called only to refuse a faulty pattern
            if (!is_projects_own) {
                auto how = lockfile::storing(lock_file, options.output, request.relock);
                how.contents = options.contents;
                if (is_from_manifests && options.contents && how.relock != Relock::never)
                    how.relock = Relock::update;
                lock_file = lockfile::update(session, how);
            }
            LockOutcome outcome{.text = formats::write_lock_file(lock_file)};
            for (const auto& [platform, artifacts] : lock_file.artifacts)
                outcome.listings.push_back(api::describe(lock_file.selection(Platform::named(platform))));
            return outcome;
        });
}

MirrorOutcome mirror(const Request& request, const MirrorOptions& options, const Settings& settings,
                     const Observer& observer) {
    return api::with_intent({.purpose = Given::Purpose::select, .request = request, .settings = settings},
                            observer, [&](Session& session, const Intent& intent) {
                                session.is_dry_run = options.dry_run;
                                return mirroring::fill(session, intent, options);
                            });
}

}  // namespace minictk
