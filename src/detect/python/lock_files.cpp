#include <algorithm>

#include "base/limits.hpp"
#include "base/sys/file.hpp"
#include "base/sys/folder.hpp"
#include "detect/python/python.hpp"

namespace minictk::detect {
namespace {

using Words = std::vector<std::string>;

Words lines_in(const sys::Path& file) {
    return split(decode_text(sys::read_file(file, limits::index_bytes), sys::text(file)), "\r\n");
}

/// Returns the build label, such as "+cu126", that the URL of a PyTorch index or wheel names. Returns an
/// empty string if it names no build.
std::string label_in(const std::string& address) {
    for (const auto& word : split(replace_all(lowercase(address), "%2b", "+"), "/+-_ \t\\")) {
        if (any_glob_matches({"cu[0-9][0-9][0-9]", "cpu", "rocm*", "xpu"}, word)) return '+' + word;
    }
    return {};
}

/// Reads a pip requirements file, and the files that it includes. If an index URL names a PyTorch build, sets
/// `label` to that build's label.
void read_requirements(const sys::Path& file, std::set<sys::Path>& seen, std::string& label,
                       std::vector<Package>& packages) {
    if (!seen.insert(sys::real_path(file)).second) return;
    for (const auto& line : lines_in(file)) {
        const auto text = std::string(trim(line.substr(0, line.find_first_of("#;"))));
        const auto name = text.substr(0, text.find_first_of(" \t[=<>~!@"));
        const auto rest = std::string(trim(text.substr(std::min(name.size() + 1, text.size()))));
        if (is_among(name, {"-r", "--requirement", "-c", "--constraint"})) {
            if (!may_be_an_address(rest))
                read_requirements(file.parent_path() / sys::native(rest), seen, label, packages);
        } else if (is_among(name, {"-i", "--index-url", "--extra-index-url", "-f", "--find-links"})) {
            if (!label_in(rest).empty()) label = label_in(rest);
        } else if (is_identifier(name) && !name.starts_with('-')) {
            // A requirement, such as `torch[opt] == 2.8.0+cu128 \` or `torch @ ADDRESS`. An unpinned
            // requirement gets an empty version.
            const auto pin = split(text.substr(std::min(text.find("=="), text.size())), "= \t\\,");
            packages.push_back({package_name(name), text.find('@') != std::string::npos ? label_in(rest)
                                                    : pin.empty()                       ? ""
                                                                                        : pin[0]});
        }
    }
}

}  // namespace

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
    if (lowercase(sys::text(file.extension())) == ".txt") {
        std::set<sys::Path> seen;
        std::string label;
        read_requirements(file, seen, label, packages);
        // From one of PyTorch's own indexes, pip takes that index's build.
        for (auto& package : packages) {
            if (package.name == "torch" && package.version.find('+') == std::string::npos)
                package.version += label;
        }
        return packages;
    }
    // uv.lock, poetry.lock and pylock.toml all have a table for each package, with `name` and `version` on
    // lines of their own.
    bool is_in_package = false;
    for (const auto& line : lines_in(file)) {
        if (line.starts_with('[')) {
            is_in_package = is_among(trim(line), {"[[package]]", "[[packages]]"});
            if (is_in_package) packages.emplace_back();
        } else if (const auto words = is_in_package ? split(line, "= \t\"'") : Words(); words.size() == 2) {
            if (words[0] == "name") packages.back().name = package_name(words[1]);
            if (words[0] == "version") packages.back().version = words[1];
        }
    }
    return packages;
}

}  // namespace minictk::detect
