#include <algorithm>

#include "fetch/cache/store.hpp"
#include "fetch/cache/toolkits.hpp"
#include "install/layout/generated.hpp"
#include "install/layout/placement.hpp"
#include "install/prefix/prefix.hpp"
#include "model/formats/documents.hpp"
#include "toolkit/api.hpp"

// Toolkits that `run` and `env` make. They are asked for before every command, so a file is read only if its
// size or time has changed.
namespace minictk {
namespace {

/// Names a header that an earlier minictk did not write, or an optional component that an earlier source did
/// not have. Empty if the toolkit lacks neither.
std::string first_extra_lacking(const Receipt& receipt, const change::Plan& plan) {
    if (!plan.to_fetch.empty()) return plan.to_fetch.front().artifact.label();
    for (const auto& [path, text] : layout::math_headers(receipt.platform, receipt.components)) {
        if (std::ranges::count(receipt.generated, path, &Entry::path) == 0 &&
            !layout::Placement(receipt.platform, {}, receipt.components.front().exclude).is_excluded(path))
            return path.str();
    }
    return {};
}

/// Whether a file is missing, or differs in size or time and then in content. Of a toolkit that is not the
/// cache's, only a missing program counts, since the machine's own would be run in its place. The rest is
/// its owner's to edit.
bool is_damaged(const sys::Path& root, const Receipt& receipt, bool is_cached, const Reporter& reporter) {
    if (!is_cached) {
        return std::ranges::any_of(receipt.components, [&](const InstalledComponent& component) {
            return std::ranges::any_of(component.files, [&](const PlacedEntry& file) {
                return file.entry.path.first() == "bin" && file.entry.is_file() &&
                       !sys::is_present(sys::below(root, file.entry.path));
            });
        });
    }
    prefix::Disk disk(root, receipt, reporter);
    return !std::ranges::all_of(disk.listed(),
                                [&](const auto& listed) { return disk.seems_intact(listed.second); });
}

/// Returns false if there was nothing to do.
bool install_unless_there(Session& session, const Intent& intent, const LockFile& lock_file,
                          api::IfInUse if_in_use) {
    const auto root = sys::real_path(intent.target.prefix);
    const auto cache = cache::cache_of(root);
    const bool is_cached = cache.has_value();
    const auto& reporter = session.reporter();
    // Locking the prefix finishes or clears away what a killed run left.
    if (prefix::has_leftovers(root)) const prefix::Prefix clearing(root, reporter);
    std::optional<Receipt> receipt;
    try {
        receipt = prefix::read_receipt(root);
    } catch (const Error& error) {
        if (!is_cached || !is_about_a_file(error)) throw;
        reporter.warn(fmt::format("making the cached toolkit again: {}", error.what()));
    }
    const bool needs_mending = receipt && is_damaged(root, *receipt, is_cached, reporter);
    if (needs_mending)
        reporter.warn(fmt::format("mending {}, where a file is changed or missing", sys::text(root)));
    const auto goal = api::goal_of(intent, lock_file);
    for (const auto& component : goal.components) {
        if (cache) cache::Store(*cache, reporter).mark_as_used(component.artifact);
    }
    const bool is_usable = receipt && !needs_mending && change::meets(*receipt, goal) &&
                           (!goal.hides_from_git || sys::is_present(root / ".gitignore"));
    const auto extra = is_usable ? first_extra_lacking(*receipt, change::make_plan(goal, receipt)) : "";
    if (is_usable && extra.empty()) return false;
    // The toolkit works without the extra, so the command neither waits for retries nor fails for it.
    if (is_usable) session.stop_retrying();
    try {
        const auto removed = api::install_in(session, intent, &lock_file, if_in_use).removed;
        if (!removed.empty()) reporter.note("removed " + join(removed, ", "));
    } catch (const Error& error) {
        if (!is_usable || error.cause() == ErrorCause::cancelled) throw;
        reporter.warn(fmt::format("going on without {}: {}", extra, error.what()));
    }
    return true;
}

/// Bundles the locks for `SharedToolkit::use`. They stay held in the command that this process becomes.
std::shared_ptr<void> for_command(std::optional<sys::FileLock> one, std::optional<sys::FileLock> other = {}) {
    if (one) one->keep_across_exec();
    if (other) other->keep_across_exec();
    return std::make_shared<std::array<std::optional<sys::FileLock>, 2>>(
        std::array{std::move(one), std::move(other)});
}

/// The receipt's bytes; empty if they cannot be read.
std::string receipt_text(const sys::Path& root) try {
    return sys::read_plain_file(root / state_folder / prefix::receipt_name, limits::index_bytes);
} catch (const Error&) {
    return {};
}

SharedToolkit make_current(const Request& request, const Target& target, const Settings& settings,
                           const Observer& observer, api::IfInUse if_in_use) {
    const api::Destination destination{
        .prefix = target.prefix, .exclude = target.exclude, .force = target.force, .home = target.home};
    const auto operation = [&](Session& session, Intent& intent) -> SharedToolkit {
        const auto lock_file = api::lock_file_for(session, intent);
        api::follow_release(intent, lock_file);
        const auto root = sys::real_path(intent.target.prefix);
        auto prune_guard = cache::use_toolkit(root, session.reporter());
        const auto receipt_before = receipt_text(root);
        const bool has_installed = install_unless_there(session, intent, lock_file, if_in_use);
        if (if_in_use == api::IfInUse::change) return {.prefix = root};
        // This lock comes last, so that a run holds it only once the toolkit is up to date. Another run may
        // have changed the toolkit just before it was taken.
        auto running = prefix::lock_for_running(root, session.reporter());
        if ((has_installed || receipt_text(root) != receipt_before) &&
            !change::meets(prefix::require_receipt(root), api::goal_of(intent, lock_file)))
            throw failed(fmt::format("another run has changed {} meanwhile", sys::text(root)), "run again");
        return {.prefix = root, .use = for_command(std::move(prune_guard), std::move(running))};
    };
    return api::with_intent({Given::Purpose::install, request, destination, settings}, observer, operation);
}

}  // namespace

void ensure_installed(const Request& request, const Target& target, const Settings& settings,
                      const Observer& observer) {
    make_current(request, target, settings, observer, api::IfInUse::change);
}

SharedToolkit project_toolkit(const Request& request, const Target& target, const Settings& settings,
                              const Observer& observer) {
    return make_current(request, target, settings, observer, api::IfInUse::refuse);
}

std::string difference_from_project(const Project& project, const Settings& settings) {
    const auto compare = [&](Session& session, Intent& intent) -> std::string {
        const auto receipt = prefix::peek_receipt(sys::real_path(intent.target.prefix), Reporter());
        intent.request.host_platform = receipt.platform.name;
        LockFile lock_file;
        try {
            lock_file = api::lock_file_for(session, intent);
        } catch (const Error& error) {
            if (error.cause() == ErrorCause::cancelled) throw;
            return error.what();
        }
        const auto plan = change::make_plan(api::goal_of(intent, lock_file), receipt);
        const auto file = sys::text(project.file);
        if (plan.goal.cuda != receipt.cuda)
            return fmt::format("the toolkit is CUDA {}, but {} means {}", receipt.cuda.label(), file,
                               plan.goal.cuda.label());
        auto labels = plan.removed;
        for (const auto& [artifact, exclude] : plan.to_fetch) {
            if (artifact.optional_for.empty()) labels.push_back(artifact.label());
        }
        return labels.empty() ? ""
                              : fmt::format("the toolkit differs from {} in {}", file, join_some(labels));
    };
    return api::with_intent(
        {.request = {.project = project.file, .relock = Relock::never}, .target = {}, .settings = settings},
        {}, compare);
}

SharedToolkit shared_toolkit(const Request& request, const Settings& settings, const Observer& observer) {
    if (settings.cache_dir.empty()) {
        throw bad_usage(
            "there is no cache to keep the toolkit in",
            hint::change("leave out {}", "--no-cache") | hint::set("name a folder with {}", "--cache-dir"));
    }
    return api::with_intent(
        {.purpose = Given::Purpose::select, .request = request, .settings = settings}, observer,
        [](Session& session, Intent intent) {
            const auto lock_file = api::lock_file_for(session, intent);
            const auto folder = cache::toolkit_with_key(intent.settings.cache_dir,
                                                        hash::sha256(formats::write_lock_file(lock_file)));
            auto prune_guard = cache::use_toolkit(folder, session.reporter());
            intent.target.prefix = folder;
            intent.target.force = true;  // nothing in it is anyone else's
            install_unless_there(session, intent, lock_file, api::IfInUse::change);
            return SharedToolkit{.prefix = folder, .use = for_command(std::move(prune_guard))};
        },
        true);
}

}  // namespace minictk
