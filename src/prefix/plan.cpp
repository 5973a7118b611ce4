#include "prefix/plan.hpp"

#include <algorithm>

namespace minictk::prefix {
namespace {

class Planner {
public:
    Planner(Disk& disk, const Reporter& reporter) : disk_(disk), reporter_(reporter) {}

    Plan run(const Tree& next, const std::set<RelativePath>& damaged) {
        for (const auto& [path, entry] : next) {
            reporter_.check();
            const auto old = disk_.listed().find(path);
            if (old != disk_.listed().end() && old->second == entry && !damaged.contains(path)) {
                plan_.keep.push_back(entry);
            } else if (entry.is_folder()) {
                need_folder(path);
                plan_.keep.push_back(entry);
            } else {
                need_folder(path.parent());
                clear_place(entry);
                plan_.write.push_back(entry);
            }
        }
        for (const auto& [path, entry] : disk_.listed()) {
            const auto found = disk_.status(path);
            if (!entry.is_folder() && !next.contains(path) && found.exists() && !found.is_folder())
                park(path);
        }
        const auto needed = folders_of(next);
        const auto old_folders = folders_of(disk_.listed());
        for (auto folder = old_folders.rbegin(); folder != old_folders.rend(); ++folder) {
            const bool goes =
                !needed.contains(*folder) && folder->str() != state_folder && !is_parked(*folder);
            if (goes && disk_.status(*folder).is_folder()) plan_.prune.push_back(*folder);
        }
        return std::move(plan_);
    }

private:
    void need_folder(const RelativePath& folder) {
        if (folder.empty() || !seen_folders_.insert(folder).second) return;
        need_folder(folder.parent());
        const auto found = disk_.status(folder);
        if (found.is_folder()) return;
        if (found.exists()) {
            if (!disk_.is_listed(folder.str())) plan_.overwrites.push_back(folder.str());
            park(folder);
        }
        plan_.folders.push_back(folder);
    }

    void clear_place(const Entry& entry) {
        const auto found = disk_.status(entry.path);
        if (!found.exists()) return;
        if (!found.is_folder()) {
            const bool is_ours = disk_.is_listed(entry.path.str());
            if (!is_ours && !disk_.has_content(entry, reporter_))
                plan_.overwrites.push_back(entry.path.str());
            park(entry.path);
            return;
        }
        // Our own folder is emptied file by file, which works in a lower overlay layer too. Any other goes
        // whole.
        const auto strangers = disk_.strangers(entry.path);
        for (const auto& stranger : strangers) {
            if (stranger.holds_files) plan_.overwrites.push_back(stranger.name);
        }
        if (!strangers.empty() || !folders_of(disk_.listed()).contains(entry.path)) park(entry.path);
    }

    [[nodiscard]] bool is_parked(RelativePath path) const {
        while (!path.empty() && !parked_.contains(Disk::key(path.str()))) path = path.parent();
        return !path.empty();
    }

    void park(const RelativePath& path) {
        if (is_parked(path)) return;
        parked_.insert(Disk::key(path.str()));
        plan_.park.push_back(path);
    }

    Disk& disk_;
    const Reporter& reporter_;
    Plan plan_;
    std::set<RelativePath> seen_folders_;
    std::set<std::string> parked_;
};

}  // namespace

Plan make_plan(Disk& disk, const Tree& next, const std::set<RelativePath>& damaged,
               const Reporter& reporter) {
    return Planner(disk, reporter).run(next, damaged);
}

}  // namespace minictk::prefix
