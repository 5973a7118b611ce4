#include "base/sys/path.hpp"

#include <cerrno>

#include "base/errors.hpp"
#include "base/text/text.hpp"

namespace minictk::sys {
namespace {

bool is_in_use(std::error_code code) {
    constexpr int sharing_violation = 32;
    constexpr int user_mapped_file = 1224;
    return on_windows && code.category() == std::system_category() &&
           (code.value() == sharing_violation || code.value() == user_mapped_file);
}

bool is_over_quota([[maybe_unused]] std::error_code code) {
#ifdef _WIN32
    return false;  // Windows reports a full disk
#else
    return code == std::error_code(EDQUOT, std::generic_category());
#endif
}

ErrorCause cause_of(std::error_code code) {
    using enum std::errc;
    if (code == no_space_on_device || is_over_quota(code)) return ErrorCause::no_space;
    if (code == permission_denied || code == operation_not_permitted || code == read_only_file_system)
        return ErrorCause::no_permission;
    if (code == no_such_file_or_directory || code == not_a_directory) return ErrorCause::missing;
    if (code == too_many_files_open || code == too_many_files_open_in_system)
        return ErrorCause::no_descriptors;
    return code == not_enough_memory ? ErrorCause::no_memory : ErrorCause::file_system;
}

Hint hint_for(std::error_code code) {
    if (is_in_use(code))
        return "the file is in use: close the programs that have it open or loaded, and run again";
    switch (cause_of(code)) {
        case ErrorCause::no_space:
            return "free some disk space, or choose a folder on another disk";
        case ErrorCause::no_permission:
            return "check the permissions, or choose a folder that you can write to";
        case ErrorCause::no_descriptors:
            return "raise the limit on open files (ulimit -n)" | hint::set("lower {}", "--jobs");
        case ErrorCause::no_memory:
            return out_of_memory().remedies();
        default:
            return cause_of(code) == ErrorCause::missing || code == std::errc::is_a_directory
                       ? "check the path"
                       : "";
    }
}

}  // namespace

Path native(std::string_view utf8) {
    return on_windows ? Path(std::u8string(utf8.begin(), utf8.end())).make_preferred() : Path(utf8);
}

std::string text(const Path& path) {
    const auto utf8 = path.u8string();
    return {utf8.begin(), utf8.end()};
}

Path expand_home(std::string_view utf8, const Path& home) {
    const bool is_at_home = !home.empty() && (utf8 == "~" || utf8.starts_with("~/"));
    return is_at_home ? native(text(home).append(utf8.substr(1))) : native(utf8);
}

Path below(const Path& root, const RelativePath& path) {
    if (path.empty()) return root;
    // Appended as text: to Windows, `root / "c:x"` is a path on another drive.
    return (root / "").native() + native(path.str()).native();
}

Error failure(std::string_view action, const Path& path, std::error_code code) {
    const std::string reason = is_in_use(code) ? "it is in use by another program" : code.message();
    return {ErrorKind::failure, fmt::format("cannot {} {}: {}", action, text(path), trim(reason)),
            hint_for(code), cause_of(code)};
}

}  // namespace minictk::sys
