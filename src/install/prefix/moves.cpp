#include "install/prefix/moves.hpp"

#include <algorithm>

#include "base/text/text.hpp"
#include "install/layout/merge.hpp"

namespace minictk::prefix {
namespace {

class MoveFinder {
public:
    MoveFinder(Disk& disk, const std::set<RelativePath>& damaged, const Reporter& reporter)
        : disk_(disk), damaged_(damaged), reporter_(reporter), links_(disk.listed()) {}

    Moves run(const Tree& next) {
        for (const auto& [path, entry] : next) {
            reporter_.check();
            const auto old = disk_.listed().find(path);
            if (old != disk_.listed().end() && old->second == entry && !damaged_.contains(path)) {
                moves_.keep.push_back(entry);
            } else if (entry.is_folder()) {
                need_folder(path);
                moves_.keep.push_back(entry);
            } else {
                need_folder(path.parent());
                clear_place(entry);
                moves_.write.push_back(entry);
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
            if (goes && disk_.status(*folder).is_folder() && !disk_.touches_mount(folder->str()))
                moves_.prune.push_back(*folder);
        }
        return std::move(moves_);
    }

private:
    void need_folder(const RelativePath& folder) {
        if (folder.empty() || !seen_folders_.insert(folder).second) return;
        need_folder(folder.parent());
        const auto found = disk_.status(folder);
        if (found.is_folder()) return;
        if (found.exists()) {
            if (!disk_.is_listed(folder.str())) moves_.overwrites.push_back(folder.str());
            park(folder);
        }
        moves_.folders.push_back(folder);
    }

    void clear_place(const Entry& entry) {
        const auto found = disk_.status(entry.path);
        if (!found.exists()) return;
        if (!found.is_folder()) {
            const bool is_ours = disk_.is_listed(entry.path.str());
            if (!is_ours && !disk_.has_content(entry)) moves_.overwrites.push_back(entry.path.str());
            park(entry.path);
            return;
        }
        if (disk_.touches_mount(entry.path.str())) {
            throw failed(fmt::format("cannot replace the folder {}: something is mounted there",
                                     sys::text(sys::below(disk_.root(), entry.path))),
                         "unmount it, and run again");
        }
        if (is_followed_link(entry.path)) return park(entry.path);
        const auto foreign = disk_.foreign_files(entry.path);
        for (const auto& file : foreign) {
            if (file.holds_files) moves_.overwrites.push_back(file.name);
        }
        // A folder that holds only minictk's files is emptied file by file, because an overlay file system
        // cannot move a folder of a lower layer. Any other folder is parked whole.
        if (!foreign.empty() || !disk_.is_listed_folder(entry.path.str())) park(entry.path);
    }

    /// Returns true if zip or `cp -rL` has replaced a link with a copy of its target. Such a copy is
    /// safe to remove.
    bool is_followed_link(const RelativePath& path) {
        const auto end = links_.follow({}, path.str());
        if (!end || *end == path) return false;
        if (disk_.status(path).is_folder()) {
            const auto names = sys::list(sys::below(disk_.root(), path));
            return std::ranges::all_of(names, [&](const std::string& name) {
                return !RelativePath::problem(name) && is_followed_link(path / name);
            });
        }
        const auto listed = disk_.listed().find(*end);
        if (listed == disk_.listed().end()) return false;
        auto copy = listed->second;
        copy.path = path;
        return disk_.has_content(copy);
    }

    bool is_edited(const RelativePath& path) {
        const auto listed = disk_.listed().find(path);
        if (listed == disk_.listed().end() || disk_.status(path).is_folder()) return false;
        return (damaged_.contains(path) || !disk_.seems_intact(listed->second)) &&
               !disk_.has_content(listed->second) && !is_followed_link(path);
    }

    [[nodiscard]] bool is_parked(RelativePath path) const {
        while (!path.empty() && !parked_.contains(Disk::key(path.str()))) path = path.parent();
        return !path.empty();
    }

    void park(const RelativePath& path) {
        if (is_parked(path)) return;
        parked_.insert(Disk::key(path.str()));
        moves_.park.push_back(path);
        if (is_edited(path)) moves_.edited.push_back(path.str());
    }

    Disk& disk_;
    const std::set<RelativePath>& damaged_;
    const Reporter& reporter_;
    layout::LinkFollower links_;
    Moves moves_;
    std::set<RelativePath> seen_folders_;
    std::set<std::string> parked_;
};

}  // namespace

Moves find_moves(Disk& disk, const Tree& next, const std::set<RelativePath>& damaged,
                 const Reporter& reporter) {
    return MoveFinder(disk, damaged, reporter).run(next);
}

}  // namespace minictk::prefix
