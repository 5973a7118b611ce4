#include "toolkit/job.hpp"

#include "base/sys/folder.hpp"
#include "detect/python/python.hpp"
#include "fetch/cache/upkeep.hpp"
#include "project/lockfile/lockfile.hpp"
#include "resolve/fit.hpp"
#include "spec/releases.hpp"

namespace minictk::toolkit {
namespace {

/// Returns the name of the first given option that chooses what to install, or an empty string.
std::string choosing_option(const Request& request, bool counts_files = true) {
    return !request.components.empty()              ? "--components"
           : !request.with.empty()                  ? "--with"
           : request.no_deps                        ? "--no-deps"
           : !request.target_platforms.empty()      ? "--target-platform"
           : counts_files && !request.files.empty() ? "--files"
                                                    : "";
}

std::vector<std::string> mirrors_of(const project::Project& project, const sys::Path& home) {
    Settings settings;
    for (const auto& source : spec::split_sources(join(project.mirrors, "\n"))) {
        const auto folder = project.folder() / sys::expand_home(source, home);
        const bool is_address = may_be_an_address(source) && !sys::is_present(folder);
        settings.mirrors.push_back(is_address ? source : sys::text(folder));
    }
    project.origin("mirrors").within([&] { return acquire::Sources(settings); });
    return settings.mirrors;
}

/// Returns the major number of a version as people write it, or 0 if it has no number.
std::uint64_t major_in(const std::string& version) {
    const auto start = std::min(version.find_first_of("0123456789"), version.size());
    return parse_number(version.substr(start, 2)).value_or(0);
}

/// Warns if Python's lock file has PyTorch for a different CUDA than the installed PyTorch. The command may
/// be about to install the locked PyTorch, and would then build for it with the wrong toolkit.
void warn_if_python_lock_differs(const project::Project& project, const detect::Needs& needs,
                                 const Reporter& reporter) try {
    const auto file = detect::find_python_lock_file(project.folder());
    if (needs.python->root.empty() || !needs.python->torch || file.empty() || file.extension() == ".txt")
        return;
    const auto locked = detect::needs_of({file}, {}, {}, {}).python->torch;
    if (!locked || locked->cuda == needs.python->torch->cuda) return;
    reporter.warn(
        fmt::format("{} has PyTorch for CUDA {}, but the toolkit follows the installed PyTorch, which is for "
                    "{}; to build for the lock file's PyTorch, first delete {}",
                    sys::text(file.filename()), locked->cuda.label(), needs.python->torch->cuda.label(),
                    sys::text(project.python)));
} catch (const Error&) {  // NOLINT(bugprone-empty-catch): a lock file that allows several does not differ
}

void require_lock_file_if_locked(const Job& job) {
    if (job.request.relock != Relock::never || job.basis == Job::Basis::project ||
        job.basis == Job::Basis::lock_file)
        return;
    throw bad_usage(
        job.project && !job.target.prefix.empty() && job.basis == Job::Basis::nothing
            ? fmt::format("the toolkit in {} is used as it is, so the project's lock file is not checked",
                          sys::text(job.target.prefix))
            : "there is no lock file to check, since no project or lock file is in use",
        hint::change("leave out {}", "--locked") |
            "run this in a project, and name no version, prefix or MINICTK_PREFIX");
}

}  // namespace

Job::Job(Inputs inputs)
    : request(inputs.request),
      target(inputs.target),
      settings(inputs.settings),
      reporter(inputs.observer),
      facts(settings),
      inputs_(std::move(inputs)) {
    facts.memory.recall = [this](const std::string& key) {
        return settings.cache_dir.empty() ? std::nullopt
                                          : cache::Cache(settings.cache_dir, {}, reporter).recall(key);
    };
    facts.memory.keep = [this](const std::string& key, const std::string& text) {
        if (!settings.cache_dir.empty() && !target.dry_run)
            cache::Cache(settings.cache_dir, {}, Reporter()).remember(key, text);
    };
    auto& selector = inputs_.selector;
    if (selector.is_flag && !request.version.empty())
        throw bad_usage("a version is named twice", hint::change("leave out {}", "--cuda"));
    if (!request.version.empty()) selector = {};
    if (!request.project.empty() && !request.version.empty())
        selector = {.version = std::exchange(request.version, ""), .is_flag = true};
    // If flags say what to install, the selector is the version of that request, and does not select a
    // project's release.
    const bool is_narrowing = lowercase(request.files) == "runtime" && !target.prefix.empty();
    if (!selector.version.empty() && request.project.empty() &&
        (!request.for_path.empty() || !request.lock.empty() ||
         !choosing_option(request, !is_narrowing).empty()))
        request.version = selector.version;
    if (!request.for_path.empty()) {
        auto paths = request.more_for_paths;
        paths.insert(paths.begin(), request.for_path);
        facts.look_at(paths, {major_in(request.version), spec::split_names(request.components)});
    }
    if (!request.for_path.empty() && (!request.lock.empty() || !request.project.empty()))
        throw bad_usage("a lock file or a project says what to install",
                        hint::change("leave out {}", "--for"));
    if (!request.version.empty() || !request.for_path.empty()) basis = Basis::request;
    if (!request.lock.empty()) basis = Basis::lock_file;
    if (!request.project.empty()) {
        basis = Basis::project;
        load_project(request.project);
    }
}

Job& Job::to_install() {
    // Where a project lists several releases, a version with no other flag means the same as `--cuda`.
    if (basis == Basis::request && inputs_.selector.version.empty() && request.for_path.empty() &&
        choosing_option(request).empty() && target.prefix.empty() && target.mode == Mode::replace) {
        find_project();
        if (project && project->versions.size() > 1) {
            inputs_.selector = {.version = std::exchange(request.version, ""), .is_flag = true};
            basis = Basis::nothing;
        }
    }
    choose_basis(true);
    require_lock_file_if_locked(*this);
    return to_repair();
}

Job& Job::to_select() {
    choose_basis(true);
    return to_look_up();
}

Job& Job::to_run() {
    find_project();  // its [env] applies to any toolkit
    yields_to_commands = true;
    if (!target.prefix.empty() && request.project.empty() &&
        (!request.version.empty() || inputs_.selector.is_flag))
        throw bad_usage("a version and a prefix each name a toolkit",
                        hint::change("leave out {}", "--prefix"));
    if (!target.prefix.empty() && request.project.empty()) basis = Basis::nothing;
    if (target.prefix.empty() || basis == Basis::project) choose_basis(false);
    if (const auto option = choosing_option(request); basis == Basis::nothing && !option.empty())
        throw bad_usage(option + " needs --cuda", hint::set("name a release, as in {}", "--cuda", "12.8"));
    require_lock_file_if_locked(*this);
    if (basis == Basis::request || basis == Basis::lock_file) location.kind = Location::Kind::cached;
    return basis == Basis::nothing ? to_inspect() : to_repair();
}

Job& Job::to_edit() {
    yields_to_commands = !target.force;
    if (const auto file = target.prefix.empty() ? project::find_file(inputs_.folder) : std::nullopt) {
        project_file.emplace(*file, reporter);
        load_project(*file);
        // An edit applies to the listed releases, so if an unlisted release is selected, the default release
        // is installed instead.
        select_release();
        if (selected == Selected::unlisted_release) {
            selected = Selected::default_release;
            inputs_.selector = {};
            project->request.version = default_release().version;
        }
    }
    return to_repair();
}

Job& Job::to_repair() {
    inputs_.active.clear();  // only read-only commands use the active toolkit
    to_inspect();
    choose_sources();
    return *this;
}

Job& Job::to_inspect() {
    if (location.kind != Location::Kind::cached) choose_location();
    choose_cache();
    return *this;
}

Job& Job::to_look_up() {
    choose_sources();
    choose_cache();
    return *this;
}

void Job::load_project(const sys::Path& file) {
    project = project::load(file);
    location.project = project->folder();
}

void Job::find_project() {
    if (project || inputs_.folder.empty()) return;
    if (const auto file = project::find_file(inputs_.folder)) load_project(*file);
}

const detect::Needs* Job::read_python(const std::string& version, detect::Facts& into) const {
    const detect::Needs* needs = nullptr;
    for (const auto& path : {project->folder() / sys::expand_home(sys::text(project->python), target.home),
                             detect::find_python_lock_file(project->folder())}) {
        if (path.empty() || !sys::is_present(path)) continue;
        if (!detect::is_python_lock_file(path) && !detect::find_python(path, settings.variables)) continue;
        into.look_at({path}, {major_in(version)});
        needs = project->origin("python").within([&] { return into.needs(); });
        if (!needs->majors.empty()) break;
    }
    return needs;
}

const project::Project& Job::project_to_lock() {
    if (project->python.empty() || !request.for_path.empty()) return *project;
    const auto* needs =
        std::exchange(has_read_python_, true) ? facts.needs() : read_python(project->request.version, facts);
    if (needs == nullptr || needs->majors.empty()) return *project;
    spec::Spec named;
    for (const auto& item : spec::split_lists(project->request.with))
        named.products[lowercase(item.substr(0, item.find_first_of("=@")))];
    if (const auto& version = project->request.version; !version.empty()) {
        const auto origin = project->origin("cuda");
        const auto why = needs->misfit(origin.within(
            [&] { return spec::release_version(cuda_product, version, session().all_pins()); }));
        if (!why.empty() && selected == Selected::default_release)
            throw origin.locate(bad_usage(
                why,
                "remove that line, so that the project uses the release that its Python environment needs"));
        if (!why.empty() && names_own_python_) throw bad_usage(why, "select a release of that major version");
        if (!why.empty()) {
            // The command may be the one that installs the packages for this release.
            reporter.warn(fmt::format("leaving out the Python environment: {}", why));
            facts.look_at({}, {});
            return *project;
        }
    }
    warn_if_python_lock_differs(*project, *needs, reporter);
    project->from_python = {.version = needs->pattern(),
                            .components = needs->toolkit.components,
                            .with = resolve::products_of(needs->toolkit, needs->who, named)};
    return *project;
}

Inputs Job::inputs_for(Request other) const {
    return {.request = std::move(other),
            .target = {.dry_run = target.dry_run, .home = target.home},
            .settings = settings,
            .platforms = inputs_.platforms,
            .users_cache = inputs_.users_cache,
            .observer = inputs_.observer};
}

void Job::choose_basis(bool takes_lone_lock_file) {
    // `--for` with the project's own Python environment means the same as using the project.
    const auto& selector = inputs_.selector;
    if (basis == Basis::request && !request.for_path.empty() && request.version == selector.version &&
        request.more_for_paths.empty() && choosing_option(request).empty()) {
        find_project();
        const auto python =
            project && !project->python.empty()
                ? detect::find_python(std::filesystem::absolute(request.for_path), settings.variables)
                : std::nullopt;
        if (python && sys::is_same(python->root, project->folder() / project->python)) {
            basis = Basis::nothing;
            request.for_path.clear();
            request.version.clear();
            names_own_python_ = true;
        }
    }
    if (basis == Basis::nothing) find_project();
    if (basis == Basis::nothing && project) {
        basis = Basis::project;
        if (const auto option = choosing_option(request, !narrows()); !option.empty()) {
            throw bad_usage(sys::text(project->file) + " says what to install",
                            hint::change("leave out {} and change that file", option) |
                                (option == "--files" && lowercase(request.files) == "runtime"
                                     ? hint::set("name another folder with {}", "--prefix")
                                     : Hint("name a version of CUDA too")));
        }
    } else if (basis == Basis::nothing && takes_lone_lock_file && !inputs_.folder.empty() &&
               sys::is_present(inputs_.folder / "minictk.lock")) {
        basis = Basis::lock_file;
        request.lock = inputs_.folder / "minictk.lock";
    }
    if (basis == Basis::project) {
        select_release();
    } else if (!selector.version.empty()) {
        request.version = selector.version;
        if (basis == Basis::nothing) basis = Basis::request;
        if (project && basis == Basis::request && request.for_path.empty())
            reporter.note(fmt::format("using the components that the flags name, and not those of {}",
                                      sys::text(project->file)));
    }
    // --files may repeat what a lock file says.
    if (const auto option = choosing_option(request, false); basis == Basis::lock_file && !option.empty()) {
        throw bad_usage(fmt::format("the lock file {} says what to install", sys::text(request.lock)),
                        hint::change("leave out {}", option) | "write it again with `minictk lock VERSION`");
    }
}

void Job::choose_location() {
    if (!target.prefix.empty()) {
        location.folder = sys::real_path(target.prefix);
        return;
    }
    find_project();
    if (project) {
        select_release();
        // Only the default release can be the project's own copy.
        location.kind = selected == Selected::unlisted_release                   ? Location::Kind::cached
                        : project->shared || selected == Selected::other_release ? Location::Kind::shared
                                                                                 : Location::Kind::own_copy;
        if (location.kind == Location::Kind::own_copy) location.folder = project->own_folder();
        return;
    }
    if (inputs_.selector.is_flag && basis == Basis::nothing)
        throw bad_usage("--cuda selects one of a project's releases, and there is no project here",
                        hint::set("name the toolkit with {}", "--prefix"));
    const auto& active = inputs_.active;
    location.is_default = active.empty() || sys::is_present(project::default_prefix) ||
                          !sys::is_present(active / state_folder / prefix::receipt_name);
    location.folder = sys::real_path(location.is_default ? project::default_prefix : active);
}

/// A cache that cannot be written to is still read. New entries then go to the user's own cache or, for a
/// user who has no home folder, as in many containers, to a shared project's folder.
void Job::choose_cache() {
    auto& folder = settings.cache_dir;
    const bool is_shared = location.kind == Location::Kind::shared;
    if (folder.empty() && location.is_in_cache()) {
        throw bad_usage(
            is_shared ? sys::text(project->file) + " keeps its toolkit in the cache, and there is none"
                      : "there is no cache to keep the toolkit in",
            hint::change("leave out {}", "--no-cache") | "name a cache folder with MINICTK_CACHE_DIR" |
                (is_shared ? "name a folder for the toolkit with MINICTK_PREFIX" : ""));
    }
    std::error_code ignored;
    if (!location.is_in_cache() && !std::filesystem::is_directory(folder, ignored)) return;
    for (const auto& other :
         {inputs_.users_cache, is_shared ? project->folder() / state_folder / "cache" : sys::Path()}) {
        if (other.empty() || cache::is_writable(folder) || !cache::is_writable(other)) continue;
        reporter.detail(
            fmt::format("only reading {}, and writing to {}", sys::text(folder), sys::text(other)));
        settings.read_only_cache_dir = std::exchange(folder, other);
    }
    location.cache = folder;
    location.read_only_cache = settings.read_only_cache_dir;
}

void Job::choose_sources() {
    const bool lacks_source = settings.mirrors.empty() && trim(settings.base_url).empty();
    if (lacks_source) find_project();
    if (project && lacks_source) settings.mirrors = mirrors_of(*project, target.home);
    if (project && !project->pins.empty() && settings.pins.empty())
        settings.pins = project->folder() / sys::expand_home(sys::text(project->pins), target.home);
}

Session& Job::session() {
    if (session_) return *session_;
    static_cast<void>(facts.described({}));  // a mistake in --gpu or --driver is refused before any work
    session_.emplace(settings, reporter).is_dry_run = target.dry_run;
    return *session_;
}

const spec::Spec& Job::spec() {
    if (spec_) return *spec_;
    auto parsed = spec::parse(request, session().all_pins());
    parsed.hosts = spec::platforms_named(inputs_.platforms);
    if (parsed.hosts.empty() && !request.host_platform.empty())
        parsed.hosts = {spec::platform_or_own(request.host_platform)};
    spec_ = resolve::fitted(session(), std::move(parsed), facts);
    for (const auto& want : facts.needs() != nullptr ? facts.needs()->wants : std::vector<detect::Want>()) {
        if (want.package != detect::named_package) continue;
        std::erase_if(spec_->components,
                      [&](const spec::Requirement& component) { return component.text == want.library; });
    }
    // A cached toolkit is made for one command. It leaves out the components that the Python environment has,
    // and for a program it has only the runtime files.
    if (const auto* needs = location.kind == Location::Kind::cached ? facts.needs() : nullptr) {
        if (!needs->python && request.components.empty() && request.files.empty())
            spec_->file_set = FileSet::runtime;
        std::erase_if(spec_->components, [&](const spec::Requirement& component) {
            return component.origin.place == needs->who && needs->python &&
                   needs->python->components.contains(component.text);
        });
    }
    return *spec_;
}

std::vector<Platform> Job::platforms() {
    if (basis == Basis::request) return spec().hosts;
    if (!inputs_.platforms.empty() || request.host_platform.empty())
        return spec::platforms_named(inputs_.platforms);
    return {spec::platform_or_own(request.host_platform)};
}

Platform Job::platform() {
    const auto named = platforms();
    return named.empty() ? spec::platform_or_own("") : named.back();
}

bool Job::narrows() const {
    return lowercase(request.files) == "runtime" &&
           (basis == Basis::lock_file || (basis == Basis::project && !target.prefix.empty()));
}

}  // namespace minictk::toolkit
