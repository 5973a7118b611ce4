#include <algorithm>

#include "api/api.hpp"
#include "cache/upkeep.hpp"
#include "formats/documents.hpp"
#include "layout/generated.hpp"
#include "layout/placement.hpp"
#include "prefix/prefix.hpp"

// Toolkits that `run` and `env` make. They are asked for before every command, so files are not read.
namespace minictk {
namespace {

/// What an earlier minictk did not write, or an earlier source did not have; empty if there is no such thing.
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
/// cache's, only a missing program counts, for which the machine's own would be run: the rest is its owner's
/// to edit.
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

void install_unless_there(Session& session, const Intent& intent, const LockFile& lock_file, bool is_cached) {
    const auto root = sys::real_path(intent.target.prefix);
    const auto& reporter = session.reporter();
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
    const auto plan = change::make_plan(api::goal_of(intent, lock_file), receipt);
    const auto is_recorded = [&](const InstalledComponent& kept) {
        return std::ranges::any_of(receipt->components, [&](const auto& had) {
            return had.artifact.label() == kept.artifact.label() &&
                   had.artifact.release == kept.artifact.release;
        });
    };
    const bool is_usable =
        receipt && !needs_mending && plan.removed.empty() && plan.kept.size() == receipt->components.size() &&
        std::ranges::all_of(plan.kept, is_recorded) &&
        (!plan.goal.hides_from_git || sys::is_present(root / ".gitignore")) &&
        std::ranges::none_of(plan.to_fetch,
                             [](const auto& lacking) { return lacking.artifact.optional_for.empty(); });
    const auto extra = is_usable ? first_extra_lacking(*receipt, plan) : "";
    if (is_usable && extra.empty()) return;
    // No command waits or fails for what it could run without before.
    if (is_usable) session.stop_retrying();
    try {
        const auto removed = api::install_in(session, intent, &lock_file).removed;
        if (!removed.empty()) reporter.note("removed " + join(removed, ", "));
    } catch (const Error& error) {
        if (!is_usable || error.cause() == ErrorCause::cancelled) throw;
        reporter.warn(fmt::format("going on without {}: {}", extra, error.what()));
    }
}

}  // namespace

void ensure_installed(const Request& request, const Target& target, const Settings& settings,
                      const Observer& observer) {
    const api::Destination destination{
        .prefix = target.prefix, .exclude = target.exclude, .force = target.force, .home = target.home};
    api::with_intent({Given::Purpose::install, request, destination, settings}, observer,
                     [](Session& session, const Intent& intent) {
                         install_unless_there(session, intent, api::lock_file_for(session, intent), false);
                     });
}

std::string difference_from_project(const Project& project, const Settings& settings) {
    const auto receipt = prefix::peek_receipt(sys::real_path(project.toolkit_folder()), Reporter());
    const Request request{.host_platform = std::string(receipt.platform.name),
                          .project = project.file,
                          .relock = Relock::never};
    return api::with_intent({.request = request, .target = {}, .settings = settings}, {},
                            [&](Session& session, const Intent& intent) -> std::string {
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
                                    return fmt::format("the toolkit is CUDA {}, but {} means {}",
                                                       receipt.cuda.label(), file, plan.goal.cuda.label());
                                auto labels = plan.removed;
                                for (const auto& [artifact, exclude] : plan.to_fetch) {
                                    if (artifact.optional_for.empty()) labels.push_back(artifact.label());
                                }
                                return labels.empty() ? ""
                                                      : fmt::format("the toolkit differs from {} in {}", file,
                                                                    join_some(labels));
                            });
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
            auto [folder, use] =
                cache::use_toolkit(sys::real_path(intent.settings.cache_dir),
                                   hash::sha256(formats::write_lock_file(lock_file)), session.reporter());
            intent.target.prefix = folder;
            intent.target.force = true;  // nothing in it is anyone else's
            install_unless_there(session, intent, lock_file, true);
            use.keep_across_exec();
            return SharedToolkit{.prefix = folder, .use = std::make_shared<sys::FileLock>(std::move(use))};
        },
        true);
}

}  // namespace minictk
