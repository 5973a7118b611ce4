#include "install/prefix/moves.hpp"

#include <map>

#include "install/layout/merge.hpp"

namespace minictk::prefix {
namespace {

/// Returns the new target of each link whose target has changed, as when `libcudart.so` comes to point to the
/// next release's library.
std::set<RelativePath> new_link_ends(const Tree& next, const Tree& old) {
    layout::LinkFollower new_links(next);
    layout::LinkFollower old_links(old);
    std::set<RelativePath> ends;
    for (const auto& [path, entry] : next) {
        if (!entry.is_link() || !old.contains(path)) continue;
        const auto end = new_links.follow({}, path.str());
        if (end && end != old_links.follow({}, path.str())) ends.insert(*end);
    }
    return ends;
}

bool is_at_or_below(RelativePath path, const std::set<RelativePath>& paths) {
    if (paths.empty()) return false;
    while (!path.empty() && !paths.contains(path)) path = path.parent();
    return !path.empty();
}

}  // namespace

Receipt with_times_of_change(Receipt next, Disk& disk, const std::set<RelativePath>& damaged,
                             bool dates_new_files, std::int64_t now) {
    if (damaged.empty() && next == disk.receipt()) return next;
    const auto tree = next.tree();
    const auto ends = new_link_ends(tree, disk.listed());
    const auto time_of = [&](const Entry& file) {
        if (is_at_or_below(file.path, ends)) return now;
        const auto old = disk.listed().find(file.path);
        const bool is_listed = old != disk.listed().end();
        if (is_listed && !old->second.same_content(file)) return now;
        if (!is_listed && dates_new_files) return now;
        const bool is_unknown = !is_listed || damaged.contains(file.path);
        if (is_unknown && disk.status(file.path).exists() && !disk.has_content(file)) return now;
        return is_listed ? old->second.mtime : file.mtime;
    };

    std::map<RelativePath, std::int64_t> times;
    for (const auto& [path, entry] : tree) {
        if (!entry.is_file()) continue;
        if (const auto time = time_of(entry); time != entry.mtime) times[path] = time;
    }
    const auto date = [&](Entry& entry) {
        if (const auto time = times.find(entry.path); time != times.end()) entry.mtime = time->second;
    };
    for (auto& component : next.components) {
        for (auto& file : component.files) date(file.entry);
    }
    for (auto& entry : next.generated) date(entry);
    return next;
}

}  // namespace minictk::prefix
