#include <algorithm>

#include "base/limits.hpp"
#include "base/sys/file.hpp"
#include "base/sys/folder.hpp"
#include "detect/python/python.hpp"

namespace minictk::detect {

std::string package_name(std::string_view text) {
    return join(split(lowercase(text), "-_."), "-");
}

bool is_python_lock_file(const sys::Path& file) {
    return any_glob_matches({"uv.lock", "poetry.lock", "pylock*.toml", "*.txt"},
                            lowercase(sys::text(file.filename())));
}

sys::Path find_python_lock_file(const sys::Path& folder) {
    for (const char* name : {"uv.lock", "pylock.toml", "poetry.lock", "requirements.txt"}) {
        if (sys::is_present(folder / name)) return folder / name;
    }
    return {};
}

std::vector<Package> locked_packages(const sys::Path& file) {
    std::vector<Package> packages;
    const bool is_list = lowercase(sys::text(file.extension())) == ".txt";
    bool is_in_package = false;
    for (const auto& line :
         split(decode_text(sys::read_file(file, limits::index_bytes), sys::text(file)), "\r\n")) {
        const auto text = std::string(trim(line.substr(0, line.find_first_of("#;"))));
        if (is_list) {
            // A requirement such as `torch[opt] == 2.8.0+cu128 \`. One that is not pinned has no version.
            const auto name = text.substr(0, text.find_first_of(" \t[=<>~!@"));
            const auto pin = split(text.substr(std::min(text.find("=="), text.size())), "= \t\\,");
            if (is_identifier(name) && !name.starts_with('-'))
                packages.push_back({package_name(name), pin.empty() ? "" : pin[0]});
        } else if (text.starts_with('[')) {
            // Each tool writes a table for each package, with a line for each of these two keys.
            is_in_package = is_among(text, {"[[package]]", "[[packages]]"});
            if (is_in_package) packages.emplace_back();
        } else if (const auto words = split(text, "= \t\"'"); is_in_package && words.size() == 2) {
            if (words[0] == "name") packages.back().name = package_name(words[1]);
            if (words[0] == "version") packages.back().version = words[1];
        }
    }
    return packages;
}

}  // namespace minictk::detect
