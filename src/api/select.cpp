#include "api/select.hpp"

#include <map>

#include "acquire/trust.hpp"
#include "api/locking.hpp"
#include "choose/compatibility.hpp"
#include "choose/components.hpp"
#include "choose/names.hpp"
#include "choose/targets.hpp"
#include "formats/lock_file.hpp"
#include "model/limits.hpp"
#include "resolve/candidates.hpp"
#include "sys/machine.hpp"
#include "text/text.hpp"

namespace minictk::ops {
namespace {

using Platforms = std::map<std::string_view, Platform>;

/// CUDA's, then the other products' by name.
std::vector<resolver::Candidates> candidates_for(Session& session, const Request& request, bool may_store) {
    if (request.version.empty())
        throw Error(ErrorKind::usage, "no CUDA version was given",
                    "name one, such as 13.0.2, or a lock file with --lock; `minictk init VERSION` keeps it "
                    "in a project's file");
    std::vector all{resolver::Candidates(session, std::string(cuda_product), request.version,
                                         session.own_pins(), may_store)};
    std::map<std::string, std::string> others;
    for (const auto& item : choose::split_lists(request.with)) {
        const auto sides = split(item, "=");
        if (sides.size() != 2 || lowercase(sides[0]) == cuda_product) {
            throw Error(ErrorKind::usage,
                        fmt::format("--with '{}' does not name another product and its version", item),
                        "write it as PRODUCT=VERSION, such as cudnn=9.14.0");
        }
        const auto product = choose::product_name(sides[0]);
        const auto newest = [&](const std::string& text) {
            return choose::release_version(product, text, session.all_pins());
        };
        if (newest(others.try_emplace(product, sides[1]).first->second) != newest(sides[1]))
            throw Error(ErrorKind::usage, fmt::format("--with names two versions of {}", product),
                        "a prefix holds one");
    }
    for (const auto& [product, text] : others)
        all.emplace_back(session, product, text, session.own_pins(), may_store);
    return all;
}

/// Offline, the error names every manifest that is missing.
std::vector<formats::Manifest> first_manifests(std::vector<resolver::Candidates>& all, const Receipt* onto) {
    std::vector<formats::Manifest> manifests;
    std::vector<std::string> not_cached;
    for (auto& candidates : all) {
        if (!manifests.empty() && not_cached.empty()) {
            const auto& cuda = manifests.front().release().version;
            candidates.keep_for({cuda.number(0), (onto != nullptr ? onto->cuda : cuda).number(0)});
        }
        try {
            manifests.push_back(candidates.next().value());
        } catch (const Error& error) {
            if (error.cause() != ErrorCause::offline) throw;
            not_cached.emplace_back(error.what());
        }
    }
    if (!not_cached.empty())
        throw Error(ErrorKind::fetch, join(not_cached, "; "), "run once without --offline",
                    ErrorCause::offline);
    return manifests;
}

FileSet file_set_of(const Request& request) {
    if (const auto set = find_file_set(request.files.empty() ? "all" : request.files)) return *set;
    throw Error(ErrorKind::usage, fmt::format("unknown set of files '{}'", request.files),
                "use all, build or runtime");
}

Selected from_manifests(Session& session, const Request& request, const Platforms& platforms,
                        const SelectOptions& options) {
    const auto file_set = file_set_of(request);
    std::vector<Platform> hosts;
    for (const auto& [name, platform] : platforms) hosts.push_back(platform);
    std::vector<std::vector<Platform>> targets;
    for (const auto host : hosts)
        targets.push_back(choose::targets_of(host, hosts, request.target_platforms));

    auto all = candidates_for(session, request, options.may_store);
    for (auto& candidates : all) {
        for (const auto& release : options.preferred) candidates.prefer(release);
    }
    Selected selected{.manifests = first_manifests(all, options.onto)};
    choose::Query query{.components = request.components, .no_deps = request.no_deps, .file_set = file_set};
    if (options.onto != nullptr) {
        query.toolkit = options.onto->cuda;
        query.installed = artifacts_of(options.onto->components);
    }
    std::vector<choose::Choice> choices;
    std::map<std::string, choose::NoBuild> first_failures;
    while (choices.size() < platforms.size()) {
        try {
            query.platform = hosts[choices.size()];
            query.targets = targets[choices.size()];
            choices.push_back(choose::components(query, selected.manifests));
        } catch (const choose::NoBuild& failure) {
            // That product's next older release is tried, for every platform again.
            const auto& first = first_failures.try_emplace(failure.product, failure).first->second;
            std::size_t which = 0;
            while (all[which].product() != failure.product) ++which;
            auto older = all[which].next();
            if (!older) throw Error(first);
            selected.manifests[which] = std::move(*older);
            choices.clear();
        }
    }
    for (const auto& candidates : all) candidates.report();
    for (auto& [selection, notes] : choices) {
        for (auto& note : notes) session.reporter().note(std::move(note));
        selected.selections.push_back(std::move(selection));
    }
    return selected;
}

Selections load_lock(const Request& request) {
    if (!request.components.empty() || !request.with.empty() || request.no_deps ||
        !request.target_platforms.empty()) {
        throw Error(ErrorKind::usage,
                    "--lock cannot be combined with --components, --with, --no-deps or --target-platform",
                    "the lock file says what to install; change it with `minictk lock`");
    }
    const auto origin = sys::text(request.lock);
    auto lock = formats::read_lock(sys::read_file(request.lock, limits::manifest_bytes), origin);
    const auto locked = lock.front().artifacts.front().file_set;
    if (!request.files.empty() && file_set_of(request) != locked) {
        throw Error(ErrorKind::usage,
                    fmt::format("{} locks --files {}, not {}", origin, name_of(locked), request.files),
                    "leave --files out, or write another lock file with `minictk lock --files`");
    }
    const auto& cuda = lock.front().releases.front();
    if (request.version.empty()) return lock;
    try {
        if (choose::release_version(cuda_product, request.version, {{.release = cuda}}) == cuda.version)
            return lock;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is not the locked version either way
    }
    throw Error(ErrorKind::usage,
                fmt::format("{} locks CUDA {}, not '{}'", origin, cuda.version.label(), request.version),
                "leave the version out, or write the lock file again with `minictk lock`");
}

Selections from_lock(Session& session, const Request& request, const Platforms& platforms, bool may_write) {
    std::vector<std::string> names;
    for (const auto& [name, platform] : platforms) names.emplace_back(name);
    auto lock = request.project.empty()
                    ? load_lock(request)
                    : project_lock(session, request, {.platforms = names, .may_write = may_write});
    // A lock file needs no pin, but if the user gives one too, the two must agree.
    for (const auto& [product, version, digest] : lock.front().releases) {
        const acquire::Trust trust({.product = product, .version = version}, session.own_pins(),
                                   session.settings(), false);
        if (const auto objection = trust.is_known_by_pin() ? trust.judge(digest) : std::nullopt) {
            throw Error(ErrorKind::check,
                        fmt::format("refusing the locked manifest of {}: {}", product, objection->problem),
                        "write the lock file again, or drop the pin");
        }
    }
    std::vector<std::string> locked;
    for (const auto& selection : lock) locked.emplace_back(selection.platform.name);
    for (const auto& [name, platform] : platforms) {
        if (is_among(name, locked)) continue;
        throw Error(ErrorKind::usage,
                    fmt::format("{} locks {}, but not {}", sys::text(request.lock), join(locked, ", "), name),
                    fmt::format("write it again with `minictk lock`, adding --host-platform {}", name));
    }
    if (!platforms.empty())
        std::erase_if(
            lock, [&](const Selection& selection) { return !platforms.contains(selection.platform.name); });
    return lock;
}

}  // namespace

Platform platform_of(const std::string& name) {
    const auto host = sys::host_platform();
    return choose::platform_named(name.empty() ? host : name, host);
}

Selected select(Session& session, const Request& request, const SelectOptions& options) {
    auto names = choose::split_lists(options.platforms);
    if (names.empty() && !is_locked(request)) names.emplace_back();
    Platforms platforms;
    for (const auto& name : names) platforms.emplace(platform_of(name).name, platform_of(name));
    auto selected = is_locked(request)
                        ? Selected{.selections = from_lock(session, request, platforms, options.may_store)}
                        : from_manifests(session, request, platforms, options);
    for (const auto& [name, platform] : platforms) {
        if (const auto warning = choose::wrong_arm_builds(platform, sys::host_platform()))
            session.reporter().warn(*warning);
    }
    if (options.onto != nullptr) {
        auto& artifacts = selected.selections.front().artifacts;
        artifacts = choose::additions_to(artifacts_of(options.onto->components), std::move(artifacts));
    }
    return selected;
}

Selection select_one(Session& session, const Request& request, SelectOptions options) {
    options.platforms = {std::string(platform_of(request.host_platform).name)};
    return select(session, request, options).selections.front();
}

void check_versions(Session& session, const Request& request) {
    candidates_for(session, request, false);
}

std::vector<formats::Manifest> manifests_of(Session& session, const std::vector<Release>& releases) {
    std::vector<resolver::Candidates> all;
    for (const auto& release : releases)
        all.emplace_back(session, release.product, release.version.label(),
                         formats::Pins{{.release = release}}, true);
    return first_manifests(all, nullptr);
}

}  // namespace minictk::ops
