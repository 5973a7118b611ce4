#include <algorithm>

#include "spec/releases.hpp"
#include "toolkit/toolkit.hpp"

// Looking at a toolkit without changing it.
namespace minictk::toolkit {
namespace {

/// Returns `path` as a receipt would spell it: relative to the prefix, with links resolved except in its last
/// part.
std::string in_prefix(const sys::Path& path, const sys::Path& root) {
    const auto resolved = sys::real_path(path.has_parent_path() ? path.parent_path() : ".") / path.filename();
    const auto text = sys::text(resolved.lexically_relative(root));
    return sys::on_windows ? replace_all(text, "\\", "/") : text;
}

}  // namespace

Location locate(Job& job) {
    const auto& location = job.location;
    if (job.selected == Job::Selected::unlisted_release && location.is_in_cache()) {
        // Inside `run` or `env`, the environment names that release's toolkit.
        const auto& version = job.project->request.version;
        const auto active = sys::native(sys::variable(job.settings.variables, "CUDA_PATH"));
        const auto receipt = active.empty() ? std::nullopt : prefix::read_receipt(active);
        if (receipt && spec::includes(version, receipt->cuda)) return {.folder = sys::real_path(active)};
        throw bad_usage(fmt::format("{} does not list CUDA {}", sys::text(job.project->file), version),
                        "add it to the list `cuda` there, or select a release that is listed");
    }
    return location.kind == Location::Kind::shared ? location.already_holding(job.stored_entry()) : location;
}

OpenToolkit open(Job& job) {
    const auto folder = locate(job).folder;
    OpenToolkit toolkit{.folder = folder, .receipt = prefix::peek_receipt(folder, job.reporter)};
    job.require_allowed_prefix(toolkit.receipt.cuda);
    return toolkit;
}

Ownership owner(const OpenToolkit& toolkit, const sys::Path& file) {
    const auto& receipt = toolkit.receipt;
    for (const auto& candidate : {file, toolkit.folder / file}) {
        Ownership found{.path = in_prefix(candidate, toolkit.folder)};
        const auto add_owners = [&](const auto& is_it) {
            for (const auto& [artifact, exclude, files] : receipt.components) {
                if (std::ranges::any_of(files, is_it)) found.owners.push_back(artifact.label());
            }
        };
        add_owners([&](const PlacedEntry& placed) { return placed.entry.path.str() == found.path; });
        for (const auto& entry : receipt.generated) {
            if (entry.path.str() != found.path) continue;
            // A link to a component's file, or a copy of it, that minictk generated counts as the
            // component's.
            add_owners([&](const PlacedEntry& placed) {
                return entry.is_link() ? entry.target.ends_with("../" + placed.entry.path.str())
                                       : entry.same_content(placed.entry) && !entry.path.parent().empty();
            });
            if (found.owners.empty()) found.owners.emplace_back("minictk");
        }
        if (!found.owners.empty()) return found;
    }
    throw failed(
        fmt::format("no component in {} installed a file {}", sys::text(toolkit.folder), sys::text(file)),
        "name a file, not a folder, by its path relative to the toolkit's folder or to the working folder");
}

std::vector<std::string> users_files(const sys::Path& folder) try {
    const Reporter silent;
    std::vector<std::string> names;
    for (const auto& file : prefix::Disk(folder, prefix::require_receipt(folder), silent).foreign_files()) {
        if (file.holds_files) names.push_back(file.name);
    }
    return names;
} catch (const Error&) {
    return {};
}

}  // namespace minictk::toolkit
