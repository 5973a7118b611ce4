#include "sys/path.hpp"

#include <fmt/core.h>

#include "model/text.hpp"

namespace minictk::sys {
namespace {

bool is_in_use(std::error_code code) {
    constexpr int sharing_violation = 32;
    constexpr int user_mapped_file = 1224;
    return on_windows && code.category() == std::system_category() &&
           (code.value() == sharing_violation || code.value() == user_mapped_file);
}

std::string hint_for(std::error_code code) {
    if (is_in_use(code))
        return "the file is in use: close the programs that have it open or loaded, and run again";
    if (code == std::errc::no_space_on_device) {
        return "free some disk space, choose another folder, or leave files out with --exclude";
    }
    if (code == std::errc::permission_denied || code == std::errc::operation_not_permitted ||
        code == std::errc::read_only_file_system) {
        return "check the permissions, or choose a folder that you can write to";
    }
    if (code == std::errc::no_such_file_or_directory || code == std::errc::not_a_directory ||
        code == std::errc::is_a_directory) {
        return "check the path";
    }
    return {};
}

}  // namespace

Path native(std::string_view utf8) {
    return Path(std::u8string(utf8.begin(), utf8.end())).make_preferred();
}

std::string text(const Path& path) {
    const auto utf8 = path.u8string();
    return {utf8.begin(), utf8.end()};
}

Path below(const Path& root, const RelativePath& path) {
    // Appended as text: to Windows, `root / "c:x"` is a path on another drive.
    return path.empty() ? root : (root / "").concat(native(path.str()).native());
}

Error failure(std::string_view action, const Path& path, std::error_code code) {
    const std::string reason = is_in_use(code) ? "it is in use by another program" : code.message();
    return {ErrorKind::failure, fmt::format("cannot {} {}: {}", action, text(path), trim(reason)),
            hint_for(code)};
}

}  // namespace minictk::sys
