#include "install/layout/placement.hpp"

#include <algorithm>
#include <set>

#include "base/text/text.hpp"
#include "model/catalog/catalog.hpp"

namespace minictk::layout {
namespace {

/// Returns the CUDA version that names the entry's library folder: "12" in `lib/12`, and "11.0" in
/// `lib/11.0`. Returns nothing for any other entry.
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
    : platform_(artifact.target.value_or(platform)),
      rules_(layout_rules(platform_)),
      artifact_(artifact),
      exclude_(std::move(exclude)) {
    for (auto& pattern : exclude_) {
        // On Linux, `lib` is a link to `lib64`, so the pattern `lib/x` must exclude `lib64/x`.
        pattern = tidy_glob(pattern);
        if ((pattern + '/').starts_with("lib/") && !platform.is_windows()) pattern.insert(3, "64");
    }
    for (const auto& part : artifact.parts) {
        const auto& files = catalog().parts.at(part).files;
        parts_.insert(parts_.end(), files.begin(), files.end());
    }
    if (const auto rule = rules_.own_folders.find(artifact.name); rule != rules_.own_folders.end()) {
        // NVIDIA's installer names the folder by the first three numbers of the version.
        auto numbers = split(is_identifier(artifact.version) ? artifact.version : "0", ".");
        numbers.resize(std::min<std::size_t>(numbers.size(), 3));
        own_folder_ = RelativePath(rule->second.folder + '-' + join(numbers, "."));
    }
}

std::optional<RelativePath> Placement::place(const Entry& entry) const {
    std::optional<RelativePath> path = entry.path;
    const auto first = entry.path.first();
    if (entry.is_file() && (entry.path.str() == "LICENSE" || entry.path.str() == "LICENSE.txt")) {
        const auto license =
            RelativePath("licenses") / artifact_.name / (artifact_.target ? platform_.name : "") / first;
        return is_excluded(license) ? std::nullopt : std::optional(license);
    }
    if ((!parts_.empty() && !any_glob_matches(parts_, entry.path.str())) ||
        (is_library_alias(entry) && !platform_.is_windows())) {
        path.reset();
    } else if (!own_folder_.empty()) {
        path = own_folder_ / below_version_folder(entry.path).value_or(entry.path).str();
    } else if (first == "lib") {
        path = place_library(entry);
    } else if (first == "visual_studio_integration" && platform_.is_windows()) {
        path = RelativePath("extras") / entry.path.str();
    }
    if (path && !is_in_file_set(*path)) path.reset();
    if (path && artifact_.target) path = place_for_target(*path);
    return path && !is_excluded(*path) ? path : std::nullopt;
}

bool Placement::is_in_file_set(const RelativePath& path) const {
    if (artifact_.file_set == FileSet::all) return true;
    const auto is_it = [&](const std::string& name) { return is_named(path, name); };
    if (std::ranges::any_of(artifact_.named_files, is_it) ||
        std::ranges::any_of(artifact_.extra_files, is_it))
        return true;
    const auto& [only, leave_out, except] = rules_.file_sets.at(artifact_.file_set);
    return (only.empty() || any_glob_matches(only, path.str())) &&
           (!any_glob_matches(leave_out, path.str()) || any_glob_matches(except, path.str()));
}

/// Places an entry of a cross-compilation target. `path` is where the entry would be in that target's native
/// toolkit. Only headers and libraries are kept.
std::optional<RelativePath> Placement::place_for_target(const RelativePath& path) const {
    const auto inside = path.without_first();
    if (platform_.is_windows()) {
        // Only import and static libraries are kept, since the headers are the same for both processors.
        if (path.first() != "lib" || !lowercase(path.name()).ends_with(".lib")) return std::nullopt;
        if (inside.first() == rules_.arch) return path;
        return inside.parent().empty() ? std::optional(path.parent() / rules_.arch / inside.str())
                                       : std::nullopt;
    }
    if (!is_among(path.first(), {"include", "lib64"}) || inside.first() == "pkgconfig") return std::nullopt;
    return RelativePath("targets") / rules_.targets / (path.first() == "lib64" ? "lib" : "include") /
           inside.str();
}

std::vector<PlacedEntry> Placement::place_all(const FileIndex& index) const {
    require_libraries(index);
    // Archives with a version folder have launchers in `bin`, which work only in NVIDIA's installer.
    const bool has_broken_launchers = std::ranges::any_of(
        index, [&](const Entry& entry) { return below_version_folder(entry.path).has_value(); });
    std::vector<PlacedEntry> placed;
    for (auto entry : index) {
        const auto path = place(entry);
        if (!path || (has_broken_launchers && entry.path.first() == "bin")) continue;
        entry.path = *path;
        placed.push_back({.entry = std::move(entry), .layout_path = *path});
    }
    return placed;
}

/// Older archives keep their files in a version folder. Returns `x` for `nsight-compute/2024.1.1/x`, and
/// nothing for a path outside such a folder.
std::optional<RelativePath> Placement::below_version_folder(const RelativePath& path) const {
    if (own_folder_.empty() || path.first() != rules_.own_folders.at(artifact_.name).folder)
        return std::nullopt;
    const auto inside = path.without_first();
    return Version::parse(inside.first()) && !inside.parent().empty() ? std::optional(inside.without_first())
                                                                      : std::nullopt;
}

bool Placement::is_followed_by(const std::vector<PlacedEntry>& files) const {
    return own_folder_.empty() || std::ranges::all_of(files, [&](const PlacedEntry& file) {
               return file.layout_path.first() == own_folder_.str() || file.layout_path.first() == "licenses";
           });
}

std::vector<std::string> Placement::excluded_defaults() const {
    std::vector<std::string> paths;
    if (artifact_.name != "cuda_cudart" || artifact_.file_set == FileSet::runtime) return paths;
    for (const auto& library : rules_.linked_by_default) {
        const RelativePath own(library);
        const auto path = artifact_.target ? place_for_target(own) : own;
        if (path && is_excluded(*path)) paths.push_back(path->str());
    }
    return paths;
}

std::optional<RelativePath> Placement::place_library(const Entry& entry) const {
    auto inside = entry.path.without_first();
    const auto series = artifact_.cuda_major != 0 ? library_series(entry) : std::nullopt;
    if (series) {
        if (*series != std::to_string(artifact_.cuda_major) || (*series == inside.str() && entry.is_link()))
            return std::nullopt;
        inside = inside.without_first();
    }
    if (!platform_.is_windows()) return RelativePath("lib64") / inside.str();
    if (!series) return entry.path;
    if (lowercase(inside.name()).ends_with(".dll")) return RelativePath("bin") / inside.str();
    return RelativePath("lib") / rules_.arch / inside.str();
}

bool Placement::is_excluded(const RelativePath& path) const {
    return any_glob_matches(exclude_, path.str());
}

void Placement::require_libraries(const FileIndex& index) const {
    if (artifact_.cuda_major == 0) return;
    std::set<std::string> found;
    for (const auto& entry : index) {
        if (auto series = library_series(entry)) found.insert(std::move(*series));
    }
    if (found.empty() || found.contains(std::to_string(artifact_.cuda_major))) return;
    throw bad_usage(
        fmt::format("{} has no build for CUDA {}: its archive holds libraries for CUDA {}", artifact_.name,
                    artifact_.cuda_major, join({found.begin(), found.end()}, ", ")),
        "choose another release of it, or of CUDA");
}

bool is_named(const RelativePath& path, const std::string& name) {
    const auto text = '/' + lowercase(path.str());
    const auto ending = '/' + lowercase(name);
    if (text.find("/stubs/") != std::string::npos && !name.starts_with("stubs/")) return false;
    if (name.find('*') != std::string::npos) return glob_matches('*' + ending, text);
    // A header matches only if `#include <name>` would find it. nvcc searches include/cccl too.
    if (text.find("/include/") != std::string::npos)
        return text.ends_with("/include" + ending) || text.ends_with("/include/cccl" + ending);
    return text.ends_with(ending) || text.ends_with(ending + ".exe") || text.ends_with(ending + ".bat");
}

EntryFilter entries_in(FileSet set, Platform platform, const Artifact& artifact) {
    if (set == FileSet::all) return every_entry;
    const Artifact whole{.name = artifact.name,
                         .version = artifact.version,
                         .cuda_major = artifact.cuda_major,
                         .file_set = set,
                         .named_files = artifact.named_files,
                         .extra_files = artifact.extra_files};
    return [placement = Placement(artifact.target.value_or(platform), whole, {})](const Entry& entry) {
        return placement.place(entry).has_value();
    };
}

}  // namespace minictk::layout
