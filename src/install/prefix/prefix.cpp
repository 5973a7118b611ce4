#include "install/prefix/prefix.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/limits.hpp"
#include "base/sys/machine.hpp"
#include "base/text/text.hpp"

namespace minictk::prefix {
namespace {

sys::Path workspace_beside(const sys::Path& root) {
    return root.parent_path() / sys::native(fmt::format(".{}{}", sys::text(root.filename()), state_folder));
}

/// Hard-links or copies a kept file into the new tree. Any edits that someone has made to the file are kept.
void carry_over(const Entry& entry, Disk& disk, const sys::Path& to) {
    const auto found = disk.status(entry.path);
    const auto from = sys::below(disk.root(), entry.path);
    if (!found.exists() || found.is_folder() || !sys::try_hard_link(from, to)) return;
    if (found.is_link()) return sys::make_link(sys::read_link(from), to);
    sys::File copy(to, found.executable ? sys::File::Access::create_executable : sys::File::Access::create);
    sys::File(from, sys::File::Access::read).read_range(0, found.size, [&](std::string_view bytes) {
        copy.write(bytes);
    });
    copy.set_mtime(std::chrono::seconds(found.mtime));
    copy.close();
}

}  // namespace

std::optional<Receipt> read_receipt(const sys::Path& root) {
    const auto path = root / state_folder / receipt_name;
    if (!sys::status(path).exists()) return std::nullopt;
    return formats::read_receipt(sys::read_plain_file(path, limits::index_bytes), sys::text(path));
}

Receipt require_receipt(const sys::Path& root) {
    if (auto receipt = read_receipt(root)) return std::move(*receipt);
    throw failed(fmt::format("{} {}", sys::text(root),
                             sys::status(root).exists() ? "has no minictk receipt" : "does not exist"),
                 hint::set("name a toolkit with {}", "--prefix") |
                     hint::run("install one with {}", "install VERSION"));
}

Receipt peek_receipt(const sys::Path& root, const Reporter& reporter) {
    warn_if_unfinished(root, reporter);
    return require_receipt(root);
}

const sys::Path& require_state_folder(const sys::Path& root) {
    if (!sys::status(root / state_folder).exists()) require_receipt(root);
    return root;
}

bool has_leftovers(const sys::Path& root) {
    return sys::is_present(root / state_folder / journal_name) ||
           sys::is_present(root / state_folder / stage_name) || sys::is_present(workspace_beside(root));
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

std::optional<sys::FileLock> lock_for_reading(const sys::Path& root, const Reporter& reporter) {
    const auto folder = root / state_folder;
    if (!sys::status(folder / lock_name).exists()) return std::nullopt;
    auto lock =
        sys::FileLock::acquire(folder / lock_name, sys::FileLock::Kind::shared, reporter, waiting_note(root));
    return has_leftovers(root) ? std::nullopt : std::optional(std::move(lock));
}

std::optional<sys::FileLock> lock_for_running(const sys::Path& root, const Reporter& reporter) try {
    return sys::FileLock::acquire(root / state_folder / lease_name, sys::FileLock::Kind::shared, reporter,
                                  waiting_note(root));
} catch (const Error& error) {
    if (!is_about_a_file(error)) throw;
    return std::nullopt;
}

sys::FileLock require_no_command(const sys::Path& root, const Hint& other_way) {
    const auto path = root / state_folder / lease_name;
    if (auto lock = sys::FileLock::try_acquire(path, sys::FileLock::Kind::permanent)) return std::move(*lock);
    const auto process = sys::File(path, sys::File::Access::read).heir();
    throw failed(fmt::format("cannot change {}, since a command is still running with it{}", sys::text(root),
                             process.empty() ? "" : ": " + process),
                 "end that command (if it is this shell, exit the shell)" | other_way);
}

Prefix::Prefix(sys::Path root, const Reporter& reporter, bool force)
    : root_(std::move(root)), reporter_(reporter) {
    lock();
    if (inside_) recover(force);
}

Prefix::~Prefix() {
    beside_.reset();
    inside_.reset();
    for (auto folder = made_folders_.rbegin(); folder != made_folders_.rend(); ++folder)
        sys::try_remove_empty_folder(*folder);
}

void Prefix::lock() {
    if (!sys::status(root_).exists()) {
        made_folders_ = sys::make_folders(root_.parent_path());
        try {
            beside_.emplace(workspace_beside(root_), root_, reporter_);
            if (!sys::status(root_).exists()) return beside_->open_stage();
        } catch (const Error& error) {
            if (error.cause() != ErrorCause::no_permission || !sys::is_present(workspace_beside(root_)))
                throw;
            // Another user's killed run has left the workspace beside the prefix, so the work is done inside
            // the prefix instead.
            for (const auto& made : sys::make_folders(root_)) made_folders_.push_back(made);
            reporter_.warn(
                fmt::format("cannot delete {}: it belongs to another user. minictk no longer needs it",
                            sys::text(workspace_beside(root_))));
        }
        beside_.reset();  // to avoid deadlock, every run takes the inner lock before the outer lock
    }
    if (!sys::status(root_).is_folder()) {
        throw failed(fmt::format("the prefix {} is not a folder", sys::text(root_)),
                     hint::set("choose another {}", "--prefix"));
    }
    inside_.emplace(root_ / state_folder, root_, reporter_);
}

void Prefix::recover(bool force) {
    if (const auto path = inside_->journal(); sys::status(path).exists()) {
        inside_->require_exclusive();
        std::optional<formats::Journal> journal;
        try {
            journal = formats::read_journal(sys::read_plain_file(path, limits::index_bytes), sys::text(path));
        } catch (const Error& error) {
            if (!force || !is_about_a_file(error)) throw;
            reporter_.warn(fmt::format("discarding an unfinished change: {}", error.what()));
            remove_journal();
        }
        if (journal) {
            reporter_.note("finishing a change that an earlier run began");
            run_journal(*journal);
        }
    }
    inside_->clear_away();
    if (sys::status(workspace_beside(root_)).is_folder() && try_work_beside()) beside_.reset();
}

bool Prefix::try_work_beside() {
    try {
        beside_.emplace(workspace_beside(root_), root_, reporter_);
        beside_->open_stage();
        return true;
    } catch (const Error& error) {
        if (!is_about_a_file(error)) throw;
        beside_.reset();  // the prefix's parent folder is not writable
        return false;
    }
}

Stage& Prefix::open_stage(bool may_swap) {
    if (inside_) {
        inside_->require_exclusive();
        beside_.reset();
        if (may_swap && try_work_beside() && !sys::can_exchange(root_, beside_->stage())) beside_.reset();
    }
    const auto& workspace = beside_ ? *beside_ : *inside_;
    workspace.open_stage();
    reporter_.detail(!inside_ ? "commit: rename" : beside_ ? "commit: swap" : "commit: journal");
    return stage_.emplace(workspace.stage(), !commits_whole());
}

void Prefix::commit(const Moves& moves, const Receipt& receipt, Disk& disk, sys::Time now) {
    auto sources = stage_->take(moves.write, disk, now, reporter_);
    sys::write_file(sources.emplace_back(stage_->folder() / receipt_name), formats::write_receipt(receipt));
    if (disk.receipt()) sys::copy_permissions(root_ / state_folder / receipt_name, sources.back());
    if (commits_whole()) {
        commit_whole(moves, receipt.tree(), sources, disk);
    } else {
        commit_in_place(moves, sources, disk);
    }
    reporter_.step("clearing up");
}

void Prefix::commit_whole(const Moves& moves, const Tree& next, const std::vector<sys::Path>& sources,
                          Disk& disk) {
    reporter_.step("building the new tree");
    const auto tree = stage_->folder() / "tree";
    const RelativePath state(state_folder);
    auto folders = folders_of(next);
    folders.insert({RelativePath(), state});
    // Each new folder gets the old folder's permissions at once, so that its subfolders inherit them. If
    // those permissions forbid writing, the folder stays writable until it has been filled.
    const auto copy_permissions = [&](const RelativePath& path) {
        sys::copy_permissions(sys::below(root_, path), sys::below(tree, path));
    };
    std::vector<RelativePath> read_only;
    for (const auto& folder : folders) {
        sys::make_folders(sys::below(tree, folder));
        if (!disk.status(folder).is_folder()) continue;
        copy_permissions(folder);
        if (sys::open_up(sys::below(tree, folder))) read_only.push_back(folder);
    }

    for (const auto& entry : moves.keep) {
        reporter_.check();
        if (!entry.is_folder()) carry_over(entry, disk, sys::below(tree, entry.path));
    }
    for (std::size_t i = 0; i < moves.write.size(); ++i) {
        reporter_.check();
        sys::move(sources[i], sys::below(tree, moves.write[i].path));
    }
    sys::move(sources.back(), sys::below(tree, state / receipt_name));
    sys::File(sys::below(tree, state / lock_name), sys::File::Access::create).close();
    if (inside_) copy_permissions(state / lock_name);
    sys::try_hard_link(sys::below(root_, state / lease_name), sys::below(tree, state / lease_name));
    std::for_each(read_only.rbegin(), read_only.rend(), copy_permissions);

    reporter_.step(inside_ ? "swapping the trees" : "moving the tree into place");
    if (inside_) {
        sys::exchange(tree, root_);
    } else {
        sys::move(tree, root_);
    }
}

void Prefix::commit_in_place(const Moves& moves, const std::vector<sys::Path>& sources, Disk& disk) {
    formats::Journal journal{.park = moves.park, .prune = moves.prune, .folders = moves.folders};
    for (const auto& path : moves.park) journal.park_states.push_back(fingerprint(disk.status(path)));
    for (std::size_t i = 0; i < sources.size(); ++i) {
        journal.place.push_back(
            {.from = RelativePath(sys::text(sources[i].filename())),
             .to = i < moves.write.size() ? moves.write[i].path : RelativePath(state_folder) / receipt_name});
    }
    // These syncs fix the order in which things reach the disk, in case of a power cut: first the staged
    // files' names, then the journal, and only then the moves.
    reporter_.step("writing the journal");
    sys::sync_folder(stage_->folder());
    sys::write_file(inside_->journal(), formats::write_journal(journal), stage_->folder());
    sys::sync_folder(root_ / state_folder);
    run_journal(journal);
}

void Prefix::remove_journal() {
    const auto path = inside_->journal();
    if (!sys::remove_tree(path)) throw sys::failure("remove", path, sys::try_remove_file(path));
}

void Prefix::run_journal(const formats::Journal& journal) {
    try {
        roll_forward(journal, root_, inside_->stage(), reporter_);
    } catch (const std::exception& cause) {
        try {
            roll_back(journal, root_, inside_->stage());
        } catch (const Error& error) {
            throw failed(fmt::format("{}; undoing the change failed too: {}", cause.what(), error.what()),
                         "fix the cause and run again: the next run finishes the change");
        }
        remove_journal();
        throw;
    }
    reporter_.step("closing the journal");
    remove_journal();
}

}  // namespace minictk::prefix
