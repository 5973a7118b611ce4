#include "install/layout/placement.hpp"

#include "base/limits.hpp"
#include "base/text/text.hpp"

namespace minictk::layout {

bool is_pkg_config(const Entry& entry, Platform platform) {
    if (platform.is_windows() || !entry.is_file() || !entry.path.name().ends_with(".pc") ||
        entry.size > limits::mib)
        return false;
    const auto folder = entry.path.parent();
    return folder.name() == "pkg-config" || folder.name() == "pkgconfig";
}

std::string relocate_pkg_config(std::string_view text, const RelativePath& path, Platform platform) {
    std::string root = "${pcfiledir}";
    for (auto folder = path.parent(); !folder.empty(); folder = folder.parent()) root += "/..";
    auto result = '\n' + std::string(text) + '\n';
    // Replaces each occurrence of `start`, and the text after it up to the next character in `stops`.
    const auto rewrite = [&](std::string_view start, std::string_view stops, std::string_view with) {
        for (auto at = result.find(start); at != std::string::npos; at = result.find(start, at + with.size()))
            result.replace(at, result.find_first_of(stops, at + start.size()) - at, with);
    };
    rewrite("cudaroot=", "\r\n", "cudaroot=" + root);
    rewrite("\nprefix=/", "\r\n", "\nprefix=" + root);
    rewrite("/usr/local/cuda", "/ \r\n", root);
    rewrite("/targets/", "/ \r\n", "");
    for (const std::string end : {"\n", "\r", "/"})
        result = replace_all(result, "${cudaroot}/lib" + end, "${cudaroot}/lib64" + end);
    for (const auto& [flag, better] : layout_rules(platform).pkg_config_flags) {
        for (const char end : {'\n', '\r', ' '}) {
            if (result.find(better + end) == std::string::npos)
                result = replace_all(result, ' ' + flag + end, ' ' + better + end);
        }
    }
    return result.substr(1, result.size() - 2);
}

}  // namespace minictk::layout
