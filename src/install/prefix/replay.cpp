#include "install/prefix/moves.hpp"

#include <algorithm>
#include <utility>

#include "base/limits.hpp"
#include "base/sys/file.hpp"
#include "base/text/text.hpp"

namespace minictk::prefix {
namespace {

sys::Path parking_place(const sys::Path& stage, std::size_t number) {
    return stage / fmt::format("old-{}", number);
}

bool is_there(const sys::Path& path) {
    return sys::status(path).exists();
}

void make_folder(const sys::Path& path) {
    if (const auto error = sys::try_make_folder(path)) throw sys::failure("create the folder", path, error);
}

/// Moves a file into the stage. Throws for a DLL that is loaded on Windows, since it could be moved but
/// then not deleted.
void park(const sys::Path& path, const sys::Path& place) {
    sys::require_unused(path);
    if (const auto error = sys::try_move(path, place)) throw sys::failure("replace", path, error);
}

/// Rewrites the staged receipt so that the files at `paths` count as foreign.
void disown(const sys::Path& staged_receipt, const std::set<RelativePath>& paths) {
    auto receipt =
        formats::read_receipt(sys::read_file(staged_receipt, limits::index_bytes), sys::text(staged_receipt));
    const auto is_theirs = [&](const Entry& entry) { return paths.contains(entry.path); };
    receipt.components = with_foreign(std::move(receipt.components), is_theirs);
    std::erase_if(receipt.generated, is_theirs);
    sys::write_file(staged_receipt, formats::write_receipt(receipt));
}

}  // namespace

std::string fingerprint(const sys::Status& status) {
    return fmt::format("{} {}", status.is_folder() ? 0 : status.size, status.mtime);
}

void roll_forward(const formats::Journal& journal, const sys::Path& root, const sys::Path& stage,
                  const Reporter& reporter) {
    const auto step = [&](std::string_view verb, const RelativePath& path) {
        reporter.check();
        reporter.step(fmt::format("{} {}", verb, path.str()));
        return sys::below(root, path);
    };
    std::set<RelativePath> spared;
    const auto spare = [&](const RelativePath& path) {
        spared.insert(path);
        reporter.warn(
            fmt::format("leaving {} as it is: someone else wrote it after the change began", path.str()));
    };
    // Folders are removed as late as possible, since a rollback can recreate a folder but cannot
    // restore its mode.
    auto prune = [&, is_done = false]() mutable {
        if (std::exchange(is_done, true)) return;
        for (const auto& folder : journal.prune) sys::try_remove_empty_folder(step("removing", folder));
    };

    // Parking is done only while every new file is still in the stage. Once any new file is in place, parking
    // has already finished, and a path on the parking list may now hold a new file.
    const auto is_staged = [&](const formats::Journal::Move& move) {
        return is_there(sys::below(stage, move.from));
    };
    if (std::ranges::all_of(journal.place, is_staged)) {
        for (std::size_t i = 0; i < journal.park.size(); ++i) {
            const auto path = step("parking", journal.park[i]);
            const auto found = sys::status(path);
            if (!found.exists() || is_there(parking_place(stage, i))) continue;
            if (i < journal.park_states.size() && journal.park_states[i] != fingerprint(found)) {
                spare(journal.park[i]);
            } else {
                park(path, parking_place(stage, i));
            }
        }
        for (const auto& folder : journal.folders) make_folder(step("making", folder));
    }
    for (const auto& move : journal.place) {
        if (!is_staged(move)) continue;
        const auto source = sys::below(stage, move.from);
        const auto path = step("placing", move.to);
        const bool is_receipt = &move == &journal.place.back();
        if (is_receipt || sys::status(path).is_folder()) prune();
        if (is_receipt && !spared.empty()) disown(source, spared);
        if (!is_receipt && is_there(path)) {
            spare(move.to);
        } else if (const auto error = sys::try_move(source, path)) {
            throw sys::failure("write", path, error);
        }
    }
}

void roll_back(const formats::Journal& journal, const sys::Path& root, const sys::Path& stage) {
    for (auto placed = journal.place.rbegin(); placed != journal.place.rend(); ++placed) {
        const auto source = sys::below(stage, placed->from);
        const auto path = sys::below(root, placed->to);
        if (!is_there(source) && is_there(path)) sys::move(path, source);
    }
    for (auto folder = journal.folders.rbegin(); folder != journal.folders.rend(); ++folder)
        sys::try_remove_empty_folder(sys::below(root, *folder));
    for (auto folder = journal.prune.rbegin(); folder != journal.prune.rend(); ++folder)
        make_folder(sys::below(root, *folder));
    for (auto i = journal.park.size(); i-- > 0;) {
        const auto path = sys::below(root, journal.park[i]);
        if (is_there(parking_place(stage, i)) && !is_there(path)) sys::move(parking_place(stage, i), path);
    }
}

}  // namespace minictk::prefix
