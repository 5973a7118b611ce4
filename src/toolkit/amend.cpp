#include <algorithm>

#include "model/catalog/catalog.hpp"
#include "spec/names.hpp"
#include "toolkit/toolkit.hpp"

// Changing an installed toolkit: repair, add and remove.
namespace minictk::toolkit {
namespace {

/// Frees room for a new receipt on a full disk, by deleting the files that no kept component has before the
/// change starts. Returns true if it deleted any. Edited files are left for the change itself, which reports
/// them.
bool delete_outgoing_files(const change::Plan& plan, prefix::Disk& disk) {
    std::set<Digest> needed;
    for (const auto& [path, entry] : tree_of(plan.kept)) needed.insert(entry.sha256);
    bool has_deleted = false;
    for (const auto& [path, entry] : tree_of(disk.receipt()->components)) {
        if (entry.is_file() && !needed.contains(entry.sha256) && !disk.touches_mount(path.str()) &&
            disk.seems_intact(entry))
            has_deleted = !sys::try_remove_file(sys::below(disk.root(), path)) || has_deleted;
    }
    disk.look_again();
    return has_deleted;
}

/// Takes the named components out of the goal, and returns the names under which they were installed.
std::vector<std::string> take_out(const std::vector<std::string>& names, change::Goal& goal,
                                  const sys::Path& root, bool force) {
    std::vector<std::string> installed;
    std::map<std::string, std::string> keys;  // by identity
    for (const auto& [artifact, exclude] : goal.components)
        installed.push_back(keys[catalog().identity(artifact.name)] = artifact.name);
    std::map<std::string, std::string> going;
    for (const auto& text : spec::split_names(names)) {
        const auto name = spec::read_name(text, installed, goal.cuda, goal.platform);
        for (const auto& identity : name.file.empty() ? name.meanings : std::vector{name.meanings.front()}) {
            if (!keys.contains(identity))
                throw bad_usage(fmt::format("{} is not installed in {}", identity, sys::text(root)),
                                hint::run("{} shows what is installed", "list"));
            const auto& artifact = std::ranges::find(goal.components, keys.at(identity), [](const auto& one) {
                                       return one.artifact.name;
                                   })->artifact;
            spec::check_versions(name, name.product.empty() ? artifact.release.version : goal.cuda, identity,
                                 Version::parse(artifact.version));
            going[identity] = keys.at(identity);
        }
    }
    std::erase_if(goal.components, [&](const auto& component) {
        return going.contains(component_id(component.artifact).first);
    });
    std::vector<std::string> removed;
    for (const auto& [identity, key] : going) {
        std::vector<std::string> needing;
        for (const auto& [artifact, exclude] : goal.components) {
            if (is_among(identity, artifact.needs)) needing.push_back(artifact.label());
        }
        if (!needing.empty() && !force)
            throw failed(fmt::format("{} is needed by {}", key, join(needing, ", ")),
                         "remove those components too" | hint::set("pass {}", "--force"));
        removed.push_back(key);
    }
    return removed;
}

/// Throws if a component that was removed from minictk.toml is still brought in by the remaining components.
void require_gone(const std::vector<std::string>& names, const Selection& selection) {
    for (const auto& name : spec::split_names(names)) {
        const auto gone = project::meanings_of(name);
        for (const auto& artifact : selection.artifacts) {
            if (!artifact.parts.empty() || !is_among(catalog().identity(artifact.name), gone)) continue;
            throw failed(
                fmt::format("{} would still come with the project's other components", artifact.name),
                "also remove the components that bring it in, or leave its files out with the key `exclude`");
        }
    }
}

/// Returns the job's location, with the lock that keeps its toolkit from being pruned. Throws if there is no
/// toolkit there.
std::pair<Location, std::optional<sys::FileLock>> existing(Job& job) {
    const auto location = locate(job);
    prefix::require_state_folder(location.folder);
    return {location, location.keep_from_pruning(job.reporter)};
}

}  // namespace

std::pair<OpenToolkit, Verification> verify(Job& job, bool repairs) {
    const auto [location, kept] = existing(job);
    const auto& root = location.folder;
    const auto reading = repairs ? std::nullopt : prefix::lock_for_reading(root, job.reporter);
    std::optional<prefix::Prefix> locked;
    if (!reading) locked.emplace(root, job.reporter);
    prefix::Disk disk(root, prefix::require_receipt(root), job.reporter);
    auto result = change::hash_all(job.session(), disk);
    if (repairs) {
        std::set<RelativePath> damaged;
        for (const auto& problem : result.problems) damaged.emplace(problem.path);
        auto goal = change::goal_of(*disk.receipt());
        goal.store = location.store();
        const auto plan = change::make_plan(goal, disk.receipt(), damaged);
        for (const auto& component : plan.to_fetch) result.fetched.push_back(component.artifact.label());
        std::ranges::sort(result.fetched);
        const change::ForeignPolicy policy{.protection = prefix::why_protected(root, job.target.home)};
        if (change::change_prefix(job.session(), plan, policy, &*locked, disk).was_needed &&
            result.problems.empty())
            job.reporter.note("brought the toolkit's layout up to date");
    }
    return {OpenToolkit{.folder = root, .receipt = *disk.receipt()}, std::move(result)};
}

Synced add_components(Job& job, const std::vector<std::string>& names) {
    const auto receipt = open(job).receipt;
    auto& request = job.request;
    job.basis = Job::Basis::request;
    job.target.mode = Mode::add;
    request.version = receipt.cuda.label();
    request.components = names;
    std::vector<std::string> products;
    for (const auto& item : spec::split_lists(request.with))
        products.push_back(lowercase(item.substr(0, item.find_first_of("=@"))));
    if (names.empty()) request.components = {"cudart"};  // an empty list would mean the defaults
    for (const auto& item : spec::products_for(spec::split_names(names), products)) {
        // A product that is installed keeps its release.
        const auto product = item.substr(0, item.find('='));
        const auto had = std::ranges::find(receipt.components, product,
                                           [](const auto& one) { return one.artifact.release.product; });
        request.with.push_back(
            had == receipt.components.end() ? item : product + '=' + had->artifact.release.version.label());
    }
    request.host_platform = receipt.platform.name;
    for (const auto platform : receipt.targets()) request.target_platforms.emplace_back(platform.name);
    // New components get the installed components' file set, or all files if the installed sets differ. They
    // also get the exclusions that all installed components share.
    auto& patterns = job.target.exclude;
    if (!receipt.components.empty()) patterns = receipt.components.front().exclude;
    for (const auto& component : receipt.components) {
        const auto& artifact = component.artifact;
        const auto file_set = name_of(artifact.file_set);
        request.files = request.files.empty() || request.files == file_set ? file_set : "all";
        std::erase_if(patterns,
                      [&](const std::string& pattern) { return !is_among(pattern, component.exclude); });
        if (artifact.release.product == cuda_product && artifact.release.version == receipt.cuda &&
            job.settings.manifest_sha256.empty() && job.settings.pins.empty())
            job.settings.manifest_sha256 = artifact.release.manifest.hex();
    }
    return sync(job);
}

Synced remove_components(Job& job, const std::vector<std::string>& names) {
    const auto [location, kept] = existing(job);
    const auto& root = location.folder;
    prefix::Prefix locked(root, job.reporter, job.target.force);
    prefix::Disk disk(root, prefix::require_receipt(root), job.reporter);
    auto goal = change::goal_of(*disk.receipt());
    auto removed = take_out(names, goal, root, job.target.force);
    std::optional<sys::FileLock> no_command;
    if (job.yields_to_commands && sys::is_present(root / state_folder / lease_name))
        no_command = prefix::require_no_command(root, hint::set("go ahead with {}", "--force"));
    const auto plan = change::make_plan(goal, disk.receipt());
    const change::ForeignPolicy policy{.protection = prefix::why_protected(root, job.target.home)};
    try {
        change::change_prefix(job.session(), plan, policy, &locked, disk);
    } catch (const Error& error) {
        if (error.cause() != ErrorCause::no_space || !delete_outgoing_files(plan, disk)) throw;
        change::change_prefix(job.session(), plan, policy, &locked, disk);
    }
    return {.toolkit = {.folder = root}, .removed = std::move(removed)};
}

Synced edit_project(Job& job, const project::Edit& edit) {
    const auto& file = job.project_file.value();
    const auto before = job.project.value();
    job.project = project::edited(before, edit);
    job.project->request.version = before.request.version;
    job.basis = Job::Basis::project;
    file.write(job.project->bytes);
    try {
        // The lock file is written last, so it never has to be put back.
        auto pending =
            lockfile::update(job.session(), lockfile::following(job.session(), job.project_to_lock(),
                                                                {job.platform()}, {.expects_change = true}));
        for (const auto& entry : pending.entries) require_gone(edit.remove, selection_for(job, entry));
        auto synced = sync(job, job.use_entries(pending.entries));
        // If another branch was checked out meanwhile, the lock file is that branch's and must not be
        // overwritten.
        if (file.read() == job.project->bytes) {
            std::move(pending).store(job.reporter);
        } else {
            job.reporter.warn(
                sys::text(before.file) +
                " has been changed meanwhile; the next `run` or `install` will use the changed file");
        }
        return synced;
    } catch (...) {
        const auto undone = project::without_edit(file.read(), before, *job.project);
        if (undone) file.write(*undone);
        if (!undone)
            job.reporter.warn(sys::text(before.file) + " has been changed meanwhile, and is left as it is");
        throw;
    }
}

}  // namespace minictk::toolkit
