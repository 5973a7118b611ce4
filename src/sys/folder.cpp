#include "sys/folder.hpp"

#include <fmt/core.h>

#include "sys/machine.hpp"

namespace minictk::sys {

bool is_present(const Path& path) noexcept {
    try {
        return sys::status(path).exists();
    } catch (const std::exception&) {
        return false;
    }
}

std::vector<Path> make_folders(const Path& path) {
    if (path.empty() || !path.has_relative_path()) return {};
    std::vector<Path> made;
    if (sys::status(resolve(path)).is_folder()) return made;
    made = make_folders(path.parent_path());
    if (const auto error = try_make_folder(path)) throw failure("create the folder", path, error);
    made.push_back(path);
    return made;
}

void move(const Path& from, const Path& to) {
    if (const auto error = try_move(from, to)) throw failure("move " + text(from) + " to", to, error);
}

bool remove_tree(const Path& path) noexcept {
    try {
        const auto found = sys::status(path);
        if (!found.exists()) return true;
        if (!found.is_folder()) return !try_remove_file(path);
        for (const auto& name : list(path)) remove_tree(path / native(name));
        return !try_remove_empty_folder(path);
    } catch (const std::exception&) {
        return false;
    }
}

std::string unique_name() {
    return fmt::format(".minictk-{:016x}", random_bits());
}

}  // namespace minictk::sys
