#include "prefix/prefix.hpp"

#include <fmt/core.h>

#include "formats/receipt.hpp"
#include "model/limits.hpp"
#include "prefix/replay.hpp"
#include "sys/machine.hpp"

namespace minictk::prefix {
namespace {

sys::Path beside(const sys::Path& root) {
    return root.parent_path() / sys::native(fmt::format(".{}{}", sys::text(root.filename()), state_folder));
}

/// Puts what the prefix has at `entry` into the new tree too, whatever has become of it.
void carry_over(const Entry& entry, Disk& disk, const sys::Path& to) {
    const auto found = disk.status(entry.path);
    const auto from = sys::below(disk.root(), entry.path);
    if (!found.exists() || found.is_folder() || !sys::try_hard_link(from, to)) return;
    if (found.is_link()) return sys::make_link(sys::read_link(from), to);
    sys::File copy(to, found.executable ? sys::File::Access::create_executable : sys::File::Access::create);
    sys::File(from, sys::File::Access::read).read_range(0, found.size, [&](std::string_view bytes) {
        copy.write(bytes);
    });
    copy.set_mtime(found.mtime);
    copy.close();
}

}  // namespace

std::optional<Receipt> read_receipt(const sys::Path& root) {
    const auto path = root / state_folder / receipt_name;
    if (!sys::status(path).exists()) return std::nullopt;
    return formats::read_receipt(sys::read_file(path, limits::index_bytes), sys::text(path));
}

bool warn_if_unfinished(const sys::Path& root, const Reporter& reporter) {
    if (!sys::is_present(root / state_folder / journal_name)) return false;
    reporter.warn(fmt::format("a change to {} is unfinished; `minictk verify` finishes it", sys::text(root)));
    return true;
}

std::optional<std::string> why_protected(const sys::Path& root, const sys::Path& home) {
    if (!home.empty() && sys::is_same(root, home)) return "the home folder";
    if (sys::is_system_folder(root)) return "a system or home folder";
    std::error_code ignored;
    for (auto folder = std::filesystem::current_path(ignored); folder.has_relative_path();
         folder = folder.parent_path()) {
        if (sys::is_same(root, folder)) return "the working folder or one above it";
    }
    return std::nullopt;
}

Prefix::Prefix(sys::Path root, const Reporter& reporter) : root_(std::move(root)), reporter_(reporter) {
    lock();
    if (inside_) recover();
}

Prefix::~Prefix() {
    beside_.reset();
    inside_.reset();
    for (auto folder = made_parents_.rbegin(); folder != made_parents_.rend(); ++folder)
        sys::try_remove_empty_folder(*folder);
}

void Prefix::lock() {
    if (!sys::status(root_).exists()) {
        made_parents_ = sys::make_folders(root_.parent_path());
        beside_.emplace(beside(root_), reporter_);
        if (!sys::status(root_).exists()) return;
        beside_.reset();  // another run has made it; the inner lock always comes first, so none can deadlock
    }
    if (!sys::status(root_).is_folder()) {
        throw Error(ErrorKind::failure, fmt::format("the prefix {} is not a folder", sys::text(root_)),
                    "choose another with --prefix");
    }
    inside_.emplace(root_ / state_folder, reporter_);
}

void Prefix::recover() {
    if (const auto path = inside_->journal(); sys::status(path).exists()) {
        reporter_.note("finishing a change that an earlier run began");
        run_journal(formats::read_journal(sys::read_file(path, limits::index_bytes), sys::text(path)));
    }
    sys::remove_tree(inside_->stage());
    if (sys::status(beside(root_)).is_folder() && try_work_beside()) beside_.reset();
}

bool Prefix::try_work_beside() {
    try {
        beside_.emplace(beside(root_), reporter_);
        beside_->clear_stage();
        return true;
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::failure) throw;
        beside_.reset();  // the parent is not ours to write in
        return false;
    }
}

Stage& Prefix::begin(bool may_swap) {
    if (inside_ && may_swap && try_work_beside() && !sys::can_exchange(root_, beside_->stage()))
        beside_.reset();
    const auto& workspace = beside_ ? *beside_ : *inside_;
    workspace.clear_stage();
    reporter_.detail(!inside_ ? "commit: rename" : beside_ ? "commit: swap" : "commit: journal");
    return stage_.emplace(workspace.stage());
}

void Prefix::commit(const Plan& plan, const Receipt& receipt, Disk& disk) {
    auto sources = stage_->claim(plan.write, disk, reporter_);
    sys::write_file(sources.emplace_back(stage_->folder() / receipt_name), formats::write_receipt(receipt));
    if (commits_whole()) {
        commit_whole(plan, sources, disk);
    } else {
        commit_in_place(plan, sources);
    }
    reporter_.step("clearing up");
}

void Prefix::commit_whole(const Plan& plan, const std::vector<sys::Path>& sources, Disk& disk) {
    reporter_.step("building the new tree");
    const auto tree = stage_->folder() / "tree";
    std::set<RelativePath> made;
    const auto place_for = [&](const RelativePath& path) {
        reporter_.check();
        if (made.insert(path.parent()).second) sys::make_folders(sys::below(tree, path.parent()));
        return sys::below(tree, path);
    };
    for (const auto& entry : plan.keep) {
        if (entry.is_folder()) {
            sys::make_folders(place_for(entry.path));
        } else {
            carry_over(entry, disk, place_for(entry.path));
        }
    }
    for (std::size_t i = 0; i < plan.write.size(); ++i) sys::move(sources[i], place_for(plan.write[i].path));
    sys::move(sources.back(), place_for(RelativePath(state_folder) / receipt_name));
    sys::File(place_for(RelativePath(state_folder) / lock_name), sys::File::Access::create).close();

    reporter_.step(inside_ ? "swapping the trees" : "moving the tree into place");
    if (inside_) {
        sys::exchange(tree, root_);
    } else {
        sys::move(tree, root_);
    }
}

void Prefix::commit_in_place(const Plan& plan, const std::vector<sys::Path>& sources) {
    formats::Journal journal{plan.park, plan.prune, plan.folders};
    for (std::size_t i = 0; i < sources.size(); ++i) {
        journal.place.push_back(
            {RelativePath(sys::text(sources[i].filename())),
             i < plan.write.size() ? plan.write[i].path : RelativePath(state_folder) / receipt_name});
    }
    reporter_.step("writing the journal");
    sys::write_file(inside_->journal(), formats::write_journal(journal), stage_->folder());
    run_journal(journal);
}

void Prefix::run_journal(const formats::Journal& journal) {
    const auto close = [&] {
        if (const auto error = sys::try_remove_file(inside_->journal()))
            throw sys::failure("remove", inside_->journal(), error);
    };
    try {
        roll_forward(journal, root_, inside_->stage(), reporter_);
    } catch (const std::exception& cause) {
        try {
            roll_back(journal, root_, inside_->stage());
        } catch (const Error& error) {
            throw Error(ErrorKind::failure,
                        fmt::format("{}; undoing the change failed too: {}", cause.what(), error.what()),
                        "mend the cause and run again: the next run finishes the change");
        }
        close();
        throw;
    }
    reporter_.step("closing the journal");
    close();
}

}  // namespace minictk::prefix
