#include <algorithm>
#include <set>

#include "base/sys/folder.hpp"
#include "fetch/acquire/manifests.hpp"
#include "project/lockfile/lockfile.hpp"
#include "spec/names.hpp"

namespace minictk::lockfile {
namespace {

using Names = std::vector<std::string>;
using project::Project;

/// What in a project's file decides its lock file, spelt so that case, order and grouping make no difference.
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
    // The GPUs can decide the release of another product, and nothing else.
    std::set<std::string> gpus;
    if (!lists["with"].empty() || !project.python.empty()) {
        for (const auto& gpu : project.machine({}, {}).gpus) gpus.insert(Gpu{gpu.capability}.number());
    }
    lists["gpus"].assign(gpus.begin(), gpus.end());
    std::erase_if(lists, [](const auto& item) { return item.second.empty(); });
    return lists;
}

/// The platforms that the project's lock file must have.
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

/// Why the lock file does not follow from the project's `inputs` and `platforms`; empty if it does.
Names flaws_for(LockFile::Lists inputs, const std::vector<Platform>& platforms, const LockFile& lock_file) {
    auto locked = lock_file.project;
    if (locked.empty()) return {"it was not written from the project's file"};
    for (const auto& [key, list] : locked) inputs.try_emplace(key);
    // A checkout whose environment is not made yet knows less than the one that was locked, so a lock file
    // may have more.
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

}  // namespace

Update following(Session& session, const Project& project, const std::vector<Platform>& asked, Update how) {
    const auto inputs = lock_inputs(project);
    const auto platforms = platforms_of(project, asked);
    how.file = project.lock_file();
    if (sys::is_stream(how.file)) how.replaces_unreadable = false;
    how.rewrite = hint::run("run {} and commit the result", how.contents ? "lock --contents" : "lock");
    how.flaws = [=](const LockFile& lock_file) { return flaws_for(inputs, platforms, lock_file); };
    how.make = [=, &session, relock = how.relock](const std::optional<LockFile>& old) {
        resolve::Options options{
            .machine = [&] { return project.machine(session.settings(), platforms.front()); }};
        for (const auto platform : Platform::all()) {
            // With no list in the file, the platforms of everyone who has used the project stay.
            if (std::ranges::count(platforms, platform) > 0 ||
                (project.platforms.empty() && old && old->artifacts.contains(platform.name)))
                options.platforms.push_back(platform);
        }
        if (old && relock != Relock::update) options.preferred = old->releases;
        auto lock_file =
            resolve::from_manifests(session, project.spec(session.all_pins()), options).lock_file;
        lock_file.project = inputs;
        if (inputs.contains("exclude")) lock_file.exclude = inputs.at("exclude");
        return lock_file;
    };
    return how;
}

LockFile read_named(const Request& request, const std::vector<Platform>& platforms) {
    const auto origin = sys::text(request.lock);
    const Hint rewrite = "write it again with `minictk lock VERSION`";
    const auto refuse = [&](const std::string& problem, const Hint& hint) {
        return bad_usage(fmt::format("the lock file {} {}", origin, problem), hint | rewrite);
    };
    auto lock_file = read(request.lock, rewrite, request.lock.filename() != "minictk.lock");
    if (lock_file.is_mixed)
        throw Error(ErrorKind::check,
                    fmt::format("the archives in the lock file {} have been edited or merged", origin),
                    rewrite);
    const auto files = lock_file.archives().front().file_set;
    if (!request.files.empty() && spec::file_set_named(request.files) != files)
        throw refuse(fmt::format("locks the set of files '{}', not '{}'", name_of(files), request.files),
                     hint::change("leave out {}", "--files"));
    Names locked;
    for (const auto& [name, artifacts] : lock_file.artifacts) locked.emplace_back(name);
    for (const auto platform : platforms) {
        if (!is_among(platform.name, locked))
            throw refuse(fmt::format("locks {}, but not {}", join(locked, ", "), platform.name),
                         hint::set("name one of those with {}", "--host-platform"));
    }
    const auto& cuda = lock_file.releases.front();
    const formats::Pins only_the_locked{{.release = cuda}};
    try {
        if (request.version.empty() ||
            spec::release_version(cuda_product, request.version, only_the_locked) == cuda.version)
            return lock_file;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is not the locked version either way
    }
    throw refuse(fmt::format("locks CUDA {}, not '{}'", cuda.version.label(), request.version),
                 "leave the version out");
}

void judge_manifests(Session& session, const LockFile& lock_file) {
    const auto& sources = session.fetcher().sources();
    for (const auto& [product, version, digest] : lock_file.releases) {
        const spec::ReleaseName release{.product = product, .version = version};
        const acquire::Trust trust(release, session.own_pins(), session.settings(),
                                   sources.serve_nvidias_releases());
        const auto objection = trust.judge(digest);
        if (!objection) continue;
        const auto title = release_title(product, version);
        if (objection->is_fatal) {
            throw Error(
                ErrorKind::check,
                fmt::format("refusing the locked manifest of {}: {}", title, objection->problem),
                objection->hint | hint::set("name the server that it was locked from with {}", "--base-url"));
        }
        // Worded as for the manifest itself, so that a run which has just read that warns only once.
        const auto url = sources.folders(product).front() / formats::Manifest::file_name(version);
        session.reporter().warn(
            fmt::format("using the manifest of {} ({}): {}", title, url.display(), objection->problem));
    }
}

}  // namespace minictk::lockfile
