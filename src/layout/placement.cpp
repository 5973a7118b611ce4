#include "layout/placement.hpp"

#include <algorithm>
#include <set>

#include "layout/glob.hpp"
#include "minictk/error.hpp"
#include "model/limits.hpp"
#include "text/text.hpp"

namespace minictk::layout {
namespace {

/// "12" for what lies in `lib/12`, and "11.0" for `lib/11.0`.
std::optional<std::string> library_series(const Entry& entry) {
    if (entry.path.first() != "lib") return std::nullopt;
    const auto inside = entry.path.without_first();
    const auto series = inside.first();
    if (series.empty() || series.find_first_not_of("0123456789.") != std::string_view::npos)
        return std::nullopt;
    if (series == inside.str() && entry.is_file()) return std::nullopt;
    return std::string(series);
}

/// Whether the entry is a link between `lib` and `lib64`. minictk makes that link itself.
bool is_library_alias(const Entry& entry) {
    const auto names = split(entry.target, "/");
    const auto is_library = [](std::string_view name) { return name == "lib" || name == "lib64"; };
    return is_library(entry.path.str()) && !names.empty() && is_library(names.back()) &&
           (names.size() == 1 || entry.target == "./" + names.back());
}

}  // namespace

Placement::Placement(Platform platform, const Artifact& artifact, std::vector<std::string> exclude)
    : platform_(platform),
      component_(artifact.name),
      cuda_major_(artifact.cuda_major),
      exclude_(std::move(exclude)) {}

std::optional<RelativePath> Placement::place(const Entry& entry) const {
    std::optional<RelativePath> path = entry.path;
    const auto first = entry.path.first();
    if (entry.is_file() && (entry.path.str() == "LICENSE" || entry.path.str() == "LICENSE.txt")) {
        path = RelativePath("licenses") / component_ / first;
    } else if (is_library_alias(entry) && !platform_.is_windows()) {
        path.reset();
    } else if (first == "lib") {
        path = place_library(entry);
    } else if (first == "visual_studio_integration" && platform_.is_windows()) {
        path = RelativePath("extras") / entry.path.str();
    }
    return path && !is_excluded(*path) ? path : std::nullopt;
}

std::optional<RelativePath> Placement::place_library(const Entry& entry) const {
    auto inside = entry.path.without_first();
    const auto series = cuda_major_ != 0 ? library_series(entry) : std::nullopt;
    if (series) {
        if (*series != std::to_string(cuda_major_) || (*series == inside.str() && entry.is_link()))
            return std::nullopt;
        inside = inside.without_first();
    }
    if (!platform_.is_windows()) return RelativePath("lib64") / inside.str();
    if (!series) return entry.path;
    if (lowercase(inside.name()).ends_with(".dll")) return RelativePath("bin") / inside.str();
    return RelativePath(platform_.name == "win-arm64" ? "lib/arm64" : "lib/x64") / inside.str();
}

bool Placement::is_excluded(const RelativePath& path) const {
    return std::any_of(exclude_.begin(), exclude_.end(), [&](const std::string& pattern) {
        // On Linux, `lib/x` is a path in the prefix just as `lib64/x` is.
        const auto tidy = tidy_glob(pattern);
        const bool through_link = (tidy + '/').starts_with("lib/") && !platform_.is_windows();
        return glob_matches(through_link ? "lib64" + tidy.substr(3) : tidy, path);
    });
}

bool Placement::is_pkg_config(const RelativePath& path, std::uint64_t size) const {
    return !platform_.is_windows() && path.parent().str() == "pkg-config" && path.name().ends_with(".pc") &&
           size <= limits::mib;
}

void Placement::require_libraries(const FileIndex& index) const {
    if (cuda_major_ == 0) return;
    std::set<std::string> found;
    for (const auto& entry : index) {
        if (auto series = library_series(entry)) found.insert(std::move(*series));
    }
    if (found.empty() || found.contains(std::to_string(cuda_major_))) return;
    throw Error(ErrorKind::usage,
                fmt::format("{} has no build for CUDA {}: its archive holds libraries for CUDA {}",
                            component_, cuda_major_, join({found.begin(), found.end()}, ", ")),
                "choose another release of it, or of CUDA");
}

std::string relocate_pkg_config(std::string_view text) {
    std::string result(text);
    // Replaces each `start`, up to the first of `stops` after it.
    const auto rewrite = [&](std::string_view start, std::string_view stops, std::string_view with) {
        for (auto at = result.find(start); at != std::string::npos;
             at = result.find(start, at + with.size())) {
            result.replace(at, result.find_first_of(stops, at + start.size()) - at, with);
        }
    };
    rewrite("cudaroot=", "\r\n", "cudaroot=${pcfiledir}/..");
    rewrite("/usr/local/cuda", "/ \r\n", "${pcfiledir}/..");
    rewrite("/targets/", "/ \r\n", "");
    for (const std::string end : {"\n", "\r", "/"})
        result = replace_all(result, "${cudaroot}/lib" + end, "${cudaroot}/lib64" + end);
    return result;
}

}  // namespace minictk::layout
