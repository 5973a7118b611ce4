#include "minictk/intent.hpp"

#include "base/limits.hpp"
#include "base/sys/folder.hpp"
#include "base/text/text.hpp"
#include "fetch/acquire/fetcher.hpp"
#include "fetch/cache/toolkits.hpp"
#include "model/formats/documents.hpp"
#include "project/project.hpp"

namespace minictk {
namespace {

using Purpose = Given::Purpose;

/// The first option given that chooses what to install; empty if there is none.
std::string choosing_option(const Request& request) {
    return !request.components.empty()         ? "--components"
           : !request.with.empty()             ? "--with"
           : request.no_deps                   ? "--no-deps"
           : !request.target_platforms.empty() ? "--target-platform"
           : !request.files.empty()            ? "--files"
                                               : "";
}

std::vector<std::string> mirrors_of(const Project& project, const sys::Path& home) {
    Settings settings;
    for (const auto& source : split_sources(join(project.mirrors, "\n"))) {
        const bool is_url = source.find("://") != std::string::npos;
        settings.mirrors.push_back(
            is_url ? source : sys::text(project.file.parent_path() / sys::expand_home(source, home)));
    }
    formats::using_key(project, "mirrors", [&] { return acquire::Sources(settings); });
    return settings.mirrors;
}

void decide_what(const Given& given, Intent& intent) {
    auto choice = given.request;
    // Another folder than the project's can have only the files for running.
    if (given.purpose == Purpose::install && intent.where == Origin::given &&
        lowercase(choice.files) == "runtime")
        choice.files.clear();
    if (const auto option = choosing_option(choice); intent.project && !option.empty()) {
        throw bad_usage(sys::text(intent.project->file) + " says what to install",
                        hint::change("leave out {} and change that file", option) |
                            (option == "--files" && lowercase(choice.files) == "runtime"
                                 ? hint::set("name another folder with {}", "--prefix")
                                 : Hint("name a version of CUDA too")));
    }
    if (intent.project) {
        intent.request.project = intent.project->file;
        intent.what = Origin::project;
    } else if (given.purpose != Purpose::run && !given.folder.empty() &&
               sys::is_present(given.folder / "minictk.lock")) {
        intent.request.lock = given.folder / "minictk.lock";
        intent.what = Origin::lone_lock_file;
    }
}

/// The folder of the release that the lock file has now. An install that changes that takes the new one's.
sys::Path shared_folder(const Project& project, const sys::Path& cache) {
    if (cache.empty()) {
        throw bad_usage(
            fmt::format("{} keeps its toolkit in the cache, and there is none", sys::text(project.file)),
            hint::change("leave out {}", "--no-cache") | "name one with MINICTK_CACHE_DIR" |
                "name a folder for the toolkit with MINICTK_PREFIX");
    }
    std::optional<Version> release;
    try {
        const auto text = sys::read_plain_file(project.lock_file(), limits::manifest_bytes);
        release = formats::read_lock_file(text, "").releases.front().version;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): whoever needs the lock file reports it
    }
    return cache::toolkit_of_project(cache, project.file, release);
}

void decide_where(const Given& given, Intent& intent) {
    intent.target.prefix = !intent.project          ? Target().prefix
                           : intent.project->shared ? shared_folder(*intent.project, given.settings.cache_dir)
                                                    : intent.project->toolkit_folder();
    intent.where = intent.project ? Origin::project : Origin::by_default;
    if (!intent.project && !given.active.empty() && !sys::is_present(intent.target.prefix) &&
        sys::is_present(given.active / ".minictk" / "receipt.json")) {
        intent.target.prefix = given.active;
        intent.where = Origin::active;
    }
}

}  // namespace

Intent intent_of(const Given& given, const Observer& observer) {
    const auto& [purpose, request, target, settings, folder, active] = given;
    Intent intent{.request = request, .target = target, .settings = settings};
    if (!request.version.empty() || !request.lock.empty()) intent.what = Origin::given;
    if (!request.project.empty()) intent.what = Origin::project;
    if (!target.prefix.empty()) intent.where = Origin::given;
    const bool runs = purpose == Purpose::run;
    if (!request.for_path.empty() && (!request.lock.empty() || !request.project.empty()))
        throw bad_usage("a lock file or a project says what to install",
                        hint::change("leave out {}", "--for"));
    // A toolkit that is named is run as it is, and only checked against `--for`.
    if (!request.for_path.empty() && !(runs && intent.where == Origin::given)) intent.what = Origin::given;
    if (runs && intent.what == Origin::given) {
        if (intent.where == Origin::given)
            throw bad_usage("a version and a prefix each name a toolkit",
                            hint::change("leave out {}", "--prefix"));
        intent.where = Origin::cache;
    }

    // The project is read only if it has something to add, so that a flaw in its file stops nothing else.
    const bool installs = runs ? intent.where != Origin::given : purpose == Purpose::install;
    const bool lacks_what = intent.what == Origin::by_default && (installs || purpose == Purpose::select);
    const bool lacks_where =
        intent.where == Origin::by_default && purpose != Purpose::select && purpose != Purpose::look_up;
    const bool lacks_source = settings.mirrors.empty() && trim(settings.base_url).empty() &&
                              (runs ? installs : purpose != Purpose::inspect);
    if (!request.project.empty()) {
        intent.project = intent::load_project(request.project);
    } else if (!folder.empty() && (lacks_what || lacks_where || lacks_source)) {
        intent.project = find_project(folder, observer);
    }
    if (lacks_what) decide_what(given, intent);
    if (lacks_where) decide_where(given, intent);
    if (lacks_source && intent.project) intent.settings.mirrors = mirrors_of(*intent.project, target.home);
    if (intent.project && !intent.project->pins.empty() && settings.pins.empty() &&
        purpose != Purpose::inspect)
        intent.settings.pins = intent.project->file.parent_path() /
                               sys::expand_home(sys::text(intent.project->pins), target.home);
    // So that the library does not take a prefix that was given for the default, and put the project's in its
    // place.
    if (intent.project && intent.where == Origin::given)
        intent.target.prefix = std::filesystem::absolute(target.prefix);
    auto choice = request;
    choice.files.clear();  // that may repeat what a lock file says
    if (const auto option = choosing_option(choice); !intent.request.lock.empty() && !option.empty()) {
        throw bad_usage(fmt::format("the lock file {} says what to install", sys::text(intent.request.lock)),
                        hint::change("leave out {}", option) | "write it again with `minictk lock VERSION`");
    }

    if (const auto option = choosing_option(request);
        runs && intent.what == Origin::by_default && !option.empty())
        throw bad_usage(option + " needs --cuda", hint::set("name a release, as in {}", "--cuda", "12.8"));
    const bool has_lock_file = !intent.request.lock.empty() || !intent.request.project.empty();
    if (request.relock == Relock::never && !has_lock_file && purpose != Purpose::select && !folder.empty()) {
        throw bad_usage("there is no lock file to check, since no project or lock file is in use",
                        hint::change("leave out {}", "--locked") |
                            "run this in a project, and name no version or toolkit");
    }
    return intent;
}

}  // namespace minictk
