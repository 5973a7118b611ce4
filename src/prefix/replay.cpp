#include "prefix/replay.hpp"

#include <fmt/core.h>

#include "sys/folder.hpp"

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

/// Windows lets a loaded DLL be renamed but not deleted, which would leave it in the stage for good.
void park(const sys::Path& path, const sys::Path& place) {
    sys::require_unused(path);
    if (const auto error = sys::try_move(path, place)) throw sys::failure("replace", path, error);
}

}  // namespace

void roll_forward(const formats::Journal& journal, const sys::Path& root, const sys::Path& stage,
                  const Reporter& reporter) {
    const auto step = [&](std::string_view verb, const RelativePath& path) {
        reporter.check();
        reporter.step(fmt::format("{} {}", verb, path.str()));
        return sys::below(root, path);
    };
    // Once a new file is in place, what lies at a path to be parked may be new too.
    if (is_there(sys::below(stage, journal.place.front().from))) {
        for (std::size_t i = 0; i < journal.park.size(); ++i) {
            const auto path = step("parking", journal.park[i]);
            if (!is_there(parking_place(stage, i)) && is_there(path)) park(path, parking_place(stage, i));
        }
        for (const auto& folder : journal.prune) sys::try_remove_empty_folder(step("removing", folder));
        for (const auto& folder : journal.folders) make_folder(step("making", folder));
    }
    for (const auto& [from, to] : journal.place) {
        const auto source = sys::below(stage, from);
        if (!is_there(source)) continue;
        const auto path = step("placing", to);
        if (const auto error = sys::try_move(source, path)) throw sys::failure("write", path, error);
    }
}

void roll_back(const formats::Journal& journal, const sys::Path& root, const sys::Path& stage) {
    for (auto placed = journal.place.rbegin(); placed != journal.place.rend(); ++placed) {
        const auto source = sys::below(stage, placed->from);
        const auto path = sys::below(root, placed->to);
        if (!is_there(source) && is_there(path)) sys::move(path, source);
    }
    for (auto folder = journal.folders.rbegin(); folder != journal.folders.rend(); ++folder) {
        sys::try_remove_empty_folder(sys::below(root, *folder));
    }
    for (auto folder = journal.prune.rbegin(); folder != journal.prune.rend(); ++folder)
        make_folder(sys::below(root, *folder));
    for (auto i = journal.park.size(); i-- > 0;) {
        if (is_there(parking_place(stage, i)))
            sys::move(parking_place(stage, i), sys::below(root, journal.park[i]));
    }
}

}  // namespace minictk::prefix
