#include <algorithm>
#include <set>

#include "base/sys/folder.hpp"
#include "project/lockfile/lockfile.hpp"
#include "spec/names.hpp"

// Keeps a project's lock file up to date with its `minictk.toml`.
namespace minictk::lockfile {
namespace {

using Names = std::vector<std::string>;
using project::Project;

/// Returns the values in `minictk.toml` that determine the lock file, normalised so that case, order and
/// grouping make no difference.
LockFile::Lists lock_inputs(const Project& project) {
    const auto& request = project.request;
    LockFile::Lists lists{{"cuda", {request.version}},
                          {"components", request.components},
                          {"with", request.with},
                          {"platforms", project.platforms},
                          {"target-platforms", request.target_platforms},
                          {"files", {request.files == "all" ? "" : request.files}},
                          {"exclude", project.exclude}};
    for (auto& [key, list] : lists) {
        const auto split_list = key == "components" ? spec::split_names : spec::split_lists;
        if (key != "exclude") {
            list = project.origin(key).within([&, &items = list] { return split_list(items); });
            for (auto& item : list) item = lowercase(item);
        }
        const std::set<std::string> sorted(list.begin(), list.end());
        list.assign(sorted.begin(), sorted.end());
    }
    if (!project.python.empty()) lists["python"] = {"cuda_nvcc"};
    if (const auto& more = project.from_python) {
        if (request.version.empty()) lists["cuda"] = {more->version};
        std::set<std::string> items(more->components.begin(), more->components.end());
        items.insert(more->with.begin(), more->with.end());
        lists["python"].assign(items.begin(), items.end());
    }
    // The GPUs affect only which release of another product is chosen, so they count only if the project can
    // have other products.
    std::set<std::string> gpus;
    if (!lists["with"].empty() || !project.python.empty()) {
        for (const auto& gpu : project.machine({}, {}).gpus) gpus.insert(Gpu{gpu.capability}.number());
    }
    lists["gpus"].assign(gpus.begin(), gpus.end());
    std::erase_if(lists, [](const auto& item) { return item.second.empty(); });
    return lists;
}

/// Returns the platforms that the project's lock file must have.
std::vector<Platform> platforms_of(const Project& project, const std::vector<Platform>& asked) {
    auto own = project.hosts();
    if (own.empty()) return asked.empty() ? std::vector{spec::platform_or_own("")} : asked;
    for (const auto platform : asked) {
        if (std::ranges::count(own, platform) > 0) continue;
        throw project.origin("platforms")
            .locate(bad_usage(fmt::format("the project is not for {}", platform.name),
                              fmt::format("add \"{}\" to its platforms", platform.name)));
    }
    return own;
}

/// Returns the ways in which the lock file does not match the project's `inputs` and `platforms`; empty if it
/// matches.
Names flaws_for(LockFile::Lists inputs, const std::vector<Platform>& platforms, const LockFile& lock_file) {
    auto locked = lock_file.project;
    if (locked.empty()) return {"it was not generated from minictk.toml"};
    for (const auto& [key, list] : locked) inputs.try_emplace(key);
    // In a checkout whose Python environment has not been created yet, fewer needs are known than when the
    // project was locked. So the lock file may list more for `python` than is needed now.
    if (auto& needed = inputs["python"]; !needed.empty()) {
        if (inputs["cuda"].empty()) inputs["cuda"] = locked["cuda"];
        if (std::ranges::all_of(needed,
                                [&](const std::string& item) { return is_among(item, locked["python"]); }))
            needed = locked["python"];
    }
    Names found;
    if (lock_file.is_mixed) found.emplace_back("its archives have been edited or merged");
    const auto shown = [](const Names& list) { return list.empty() ? "not set" : join_some(list, 20); };
    for (const auto& [key, list] : inputs) {
        if (list != locked[key])
            found.push_back(fmt::format("{} is {}, but was {}", key, shown(list), shown(locked[key])));
    }
    for (const auto platform : platforms) {
        if (!lock_file.artifacts.contains(platform.name))
            found.push_back(fmt::format("it lacks {}", platform.name));
    }
    return found;
}

/// Returns the project with `version` selected. The needs of its Python environment apply only to the version
/// that was selected before, so they are dropped for any other.
Project for_version(Project project, const std::string& version) {
    if (version != project.request.version) project.from_python.reset();
    project.request.version = version;
    return project;
}

Names listed_versions(const Project& project) {
    Names versions;
    std::ranges::transform(project.versions, std::back_inserter(versions), lowercase);
    return versions;
}

/// Returns the ways in which the entries do not match the project; empty if they match.
Names flaws_for(const Project& project, const std::vector<Platform>& platforms, const LockEntries& entries) {
    Names locked;
    std::ranges::transform(entries, std::back_inserter(locked), &LockFile::listed_as);
    if ((entries.size() > 1 || project.versions.size() > 1) && locked != listed_versions(project))
        return {fmt::format("cuda is {}, but was {}", join(project.versions, ", "), join(locked, ", "))};
    Names found;
    for (std::size_t i = 0; i < entries.size(); ++i) {
        const auto inputs = lock_inputs(for_version(project, project.versions[i]));
        for (const auto& flaw : flaws_for(inputs, platforms, entries[i])) {
            if (!is_among(flaw, found)) found.push_back(flaw);
        }
    }
    return found;
}

/// Returns the locked releases to prefer when `version` is resolved again, newest last. They come from that
/// version's own entry, and from entries whose version is no longer listed, since the user may have changed
/// such a version into this one.
std::vector<Release> releases_to_keep(const Project& project, const std::string& version,
                                      const LockEntries& old) {
    std::vector<Release> releases;
    for (const auto& entry : old) {
        if (entry.listed_as() == lowercase(version) || !is_among(entry.listed_as(), listed_versions(project)))
            std::ranges::copy(entry.releases, std::back_inserter(releases));
    }
    std::ranges::stable_sort(releases, {}, &Release::version);
    return releases;
}

/// Returns the Python needs to lock for a version that the current environment is not built for. An existing
/// entry keeps the needs that it was locked with. A new entry gets the components that the current
/// environment needs.
std::optional<Request> python_for_other_entry(const Project& project, const std::string& version,
                                              const LockEntries& old) {
    const auto own = std::ranges::find(old, lowercase(version), &LockFile::listed_as);
    if (own == old.end() || !own->project.contains("python"))
        return project.from_python ? std::optional(Request{.components = project.from_python->components})
                                   : std::nullopt;
    Request request;
    for (const auto& item : own->project.at("python"))
        (item.find('=') == std::string::npos ? request.components : request.with).push_back(item);
    return request;
}

/// Returns the lock entry for one of the project's versions. An old entry that still matches is reused
/// without contacting any source.
LockFile entry_for(Session& session, const Project& whole, const std::string& version,
                   const std::vector<Platform>& platforms, const LockEntries& old, Relock relock) {
    auto project = for_version(whole, version);
    for (const auto& entry : old) {
        if (relock != Relock::update && entry.artifacts.size() == platforms.size() &&
            flaws_for(lock_inputs(project), platforms, entry).empty())
            return entry;
    }
    if (!project.python.empty() && !project.from_python && whole.versions.size() > 1)
        project.from_python = python_for_other_entry(whole, version, old);
    resolve::Options options{.platforms = platforms};
    if (relock != Relock::update) options.preferred = releases_to_keep(whole, version, old);
    return resolve_project(session, project, options);
}

}  // namespace

LockFile resolve_project(Session& session, const Project& project, resolve::Options options) {
    options.machine = [&] { return project.machine(session.settings(), options.platforms.front()); };
    auto lock_file = resolve::from_manifests(session, project.spec(session.all_pins()), options).lock_file;
    lock_file.project = lock_inputs(project);
    if (lock_file.project.contains("exclude")) lock_file.exclude = lock_file.project.at("exclude");
    return lock_file;
}

Update following(Session& session, const Project& project, const std::vector<Platform>& asked, Update how) {
    const auto required = platforms_of(project, asked);
    how.file = project.lock_file();
    if (sys::is_stream(how.file)) how.replaces_unreadable = false;
    how.rewrite = hint::run("run {} and commit the result", how.contents ? "lock --contents" : "lock");
    how.flaws = [=, &project](const LockEntries& entries) { return flaws_for(project, required, entries); };
    how.make = [=, &session, &project, relock = how.relock](const LockEntries& old) {
        std::vector<Platform> platforms;
        for (const auto platform : Platform::all()) {
            // If `minictk.toml` lists no platforms, keep every platform that someone has already locked.
            const auto has_it = [&](const LockFile& entry) {
                return entry.artifacts.contains(platform.name);
            };
            if (std::ranges::count(required, platform) > 0 ||
                (project.platforms.empty() && std::ranges::any_of(old, has_it)))
                platforms.push_back(platform);
        }
        LockEntries entries;
        for (const auto& version : project.versions)
            entries.push_back(entry_for(session, project, version, platforms, old, relock));
        return entries;
    };
    return how;
}

}  // namespace minictk::lockfile
