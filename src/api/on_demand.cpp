#include <algorithm>
#include <map>

#include "api/api.hpp"
#include "api/install.hpp"
#include "api/select.hpp"
#include "cache/toolkits.hpp"
#include "formats/lock_file.hpp"
#include "hash/sha256.hpp"
#include "prefix/prefix.hpp"

// Toolkits that `run` and `env` make. They are asked for before every command, so only the receipt is read.
namespace minictk {
namespace {

bool receipt_matches(const sys::Path& root, const Selection& selection, const Request& request,
                     const Target& target) {
    if (sys::is_present(root / state_folder / prefix::journal_name)) return false;
    const auto receipt = prefix::read_receipt(root);
    if (!receipt || receipt->platform != selection.platform) return false;
    if (ops::is_in_project(root, request) && !sys::is_present(root / ".gitignore")) return false;

    const auto patterns = ops::exclusions(selection, target);
    std::map<std::string, Artifact> lacking;
    for (const auto& artifact : selection.artifacts) lacking.emplace(artifact.label(), artifact);
    for (const auto& [had, exclude, files] : receipt->components) {
        const auto wanted = lacking.extract(had.label());
        if (!wanted || had.release != wanted.mapped().release || !had.gives_files_of(wanted.mapped()) ||
            exclude != patterns)
            return false;
    }
    // An optional one that a mirror lacked is not asked for again and again; `install` does that.
    return std::none_of(lacking.begin(), lacking.end(),
                        [](const auto& item) { return item.second.optional_for.empty(); });
}

void install_unless_there(Session& session, const Selection& selection, const Request& request,
                          const Target& target) {
    const auto root = sys::real_path(target.prefix);
    if (!receipt_matches(root, selection, request, target))
        ops::install_in(root, request, target, session, &selection);
}

}  // namespace

void ensure_installed(const Request& request, const Target& target, const Settings& settings,
                      const Observer& observer) {
    ops::in_session(settings, observer, [&](Session& session) {
        install_unless_there(
            session, ops::select_one(session, request), request,
            {.prefix = target.prefix, .exclude = target.exclude, .force = target.force, .home = target.home});
    });
}

SharedToolkit shared_toolkit(const Request& request, const Settings& settings, const Observer& observer) {
    if (settings.cache_dir.empty()) {
        throw Error(ErrorKind::usage, "there is no cache to keep the toolkit in",
                    "leave out --no-cache, or name a folder with --cache-dir");
    }
    return ops::in_session(settings, observer, [&](Session& session) {
        const auto selection = ops::select_one(session, request);
        auto [folder, use] =
            cache::use_toolkit(sys::real_path(settings.cache_dir),
                               hash::sha256(formats::write_lock({selection})), session.reporter());
        install_unless_there(session, selection, request, {.prefix = folder});
        use.keep_across_exec();
        return SharedToolkit{.prefix = folder, .use = std::make_shared<sys::FileLock>(std::move(use))};
    });
}

}  // namespace minictk
