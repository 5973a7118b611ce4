#include "base/sys/folder.hpp"

#include "base/sys/machine.hpp"
#include "base/text/text.hpp"

namespace minictk::sys {
namespace {

bool is_or_leads_to_folder(const Path& path) {
    const auto found = sys::status(path);
    return (found.is_link() ? sys::status(real_path(path)) : found).is_folder();
}

bool holds_folder(const Path& tree, const Path& sought) {
    std::error_code error;
    constexpr auto options = std::filesystem::directory_options::skip_permission_denied;
    for (std::filesystem::recursive_directory_iterator at(tree, options, error), end; !error && at != end;
         at.increment(error)) {
        if (sys::status(at->path()).is_folder() && is_same(at->path(), sought)) return true;
    }
    return false;
}

}  // namespace

bool is_present(const Path& path) noexcept {
    try {
        return sys::status(path).exists();
    } catch (const std::exception&) {
        return false;
    }
}

bool lies_in(const Path& path, const Path& folder) {
    const auto real = real_path(folder);
    for (auto above : {std::filesystem::absolute(path).lexically_normal(), real_path(path)}) {
        for (; above.has_relative_path(); above = above.parent_path()) {
            if (real_path(above) == real || is_same(above, real)) return true;
            // A bind mount can show one of the folder's subfolders under an unrelated path.
            if (is_mount_point(above) && holds_folder(real, above)) return true;
        }
    }
    return false;
}

std::vector<Path> make_folders(const Path& path) {
    std::vector<Path> made;
    if (path.empty() || !path.has_relative_path()) return made;
    // Another run may remove an empty parent folder at any moment, so this loop retries.
    for (int attempt = 0; !is_or_leads_to_folder(path); ++attempt) {
        const auto parents = make_folders(path.parent_path());
        made.insert(made.end(), parents.begin(), parents.end());
        const auto error = try_make_folder(path);
        if (!error) {
            made.push_back(path);
            break;
        }
        const bool may_be_a_race =
            error == std::errc::no_such_file_or_directory || error == std::errc::file_exists;
        if (!may_be_a_race || attempt == 100) throw failure("create the folder", path, error);
    }
    return made;
}

void move(const Path& from, const Path& to) {
    if (const auto error = try_move(from, to)) throw failure("move " + text(from) + " to", to, error);
}

bool remove_tree(const Path& path) noexcept {
    try {
        const auto found = sys::status(path);
        if (!found.exists()) return true;
        if (!found.is_folder()) return !try_remove_file(path) || !sys::status(path).exists();
        // A mount point can be recognised only if it can be entered, so the test is repeated after `open_up`.
        if (is_mount_point(path) || (open_up(path) && is_mount_point(path))) return false;
        // A run that is waiting for a lock can recreate the lock's file, so one pass is not always enough.
        for (int pass = 0; pass < 3; ++pass) {
            bool is_emptied = true;
            for (const auto& name : list(path)) is_emptied = remove_tree(path / native(name)) && is_emptied;
            if (!try_remove_empty_folder(path) || !sys::status(path).exists()) return true;
            if (!is_emptied) break;
        }
        return false;
    } catch (const std::exception&) {
        return false;
    }
}

std::string unique_name() {
    return fmt::format(".minictk-{:016x}", random_bits());
}

}  // namespace minictk::sys
