#include <algorithm>

#include "base/sys/folder.hpp"
#include "detect/python/python.hpp"
#include "model/catalog/catalog.hpp"
#include "model/catalog/python_rules.hpp"
#include "spec/names.hpp"

// NVIDIA's own wheels and conda packages in a Python environment.
namespace minictk::detect {
namespace {

/// The components whose headers the folder has.
std::set<std::string> components_in(const sys::Path& folder) {
    std::set<std::string> components;
    for (const auto& header : entries_of(folder / "include")) {
        const auto rows = known_files(header == "nvtx3" ? "nvtx3/nvToolsExt.h" : header);
        if (rows.size() == 1) components.insert(rows[0].component);
    }
    return components;
}

/// Returns true if a wheel's folder suits that CUDA major. The wheels for CUDA 13 share the folder `cu13`.
/// Each wheel for an earlier major has its own folder, and so do cuDNN and similar products for every major.
bool is_for_major(const sys::Path& folder, std::uint64_t major) {
    const auto name = sys::text(folder.filename());
    if (glob_matches("cu[0-9][0-9]", name)) return name == fmt::format("cu{}", major);
    if (major >= 13)
        return components_in(folder).empty() &&
               std::ranges::none_of(entries_of(folder / "lib"), spec::is_toolkit_file);
    auto libraries = entries_of(folder / "lib");
    std::erase_if(libraries, [](const std::string& library) { return !glob_matches("*.so.*", library); });
    const auto majors = libraries.empty() ? std::vector{major} : majors_with(libraries);
    return majors.empty() || std::ranges::count(majors, major) > 0;
}

/// Adds the headers and shared libraries of a folder that has `include` and `lib`. Wheels lack the
/// unversioned names that the linker needs, such as `libcublas.so`, so each library is added under
/// that name too.
void add_files(const sys::Path& folder, const std::function<bool(const std::string&)>& is_wanted,
               PythonNeeds& python) {
    for (const auto& name : entries_of(folder / "include")) {
        if (!name.starts_with("__") && is_wanted(name))
            python.files.emplace("include/" + name, folder / "include" / sys::native(name));
    }
    for (const auto& name : entries_of(folder / "lib")) {
        const auto end = name.find(".so");
        if (end == std::string::npos || !is_wanted(name)) continue;
        for (const auto& link : {name, name.substr(0, end + 3)})
            python.files.emplace("lib64/" + link, folder / "lib" / sys::native(name));
    }
}

}  // namespace

std::optional<Version> release_of(const Package& package) {
    const auto version = Version::parse(package.version);
    if (!version) return std::nullopt;
    if (is_among(package.name, {"cuda-toolkit", "cuda-version", "cudatoolkit"}))
        return version->first(std::min<std::size_t>(version->numbers().size(), 3));
    const bool is_runtime = any_glob_matches(
        {"nvidia-cuda-runtime", "nvidia-cuda-runtime-cu[0-9][0-9]", "cuda-cudart"}, package.name);
    const auto name =
        is_runtime || package.name.starts_with("nvidia-") ? spec::try_name(package.name) : std::nullopt;
    if (!name) return std::nullopt;
    for (const auto& [own, releases] : known_versions(name->meanings.front())) {
        if (own != version) continue;
        // The patch release is known only from a cudart version that belongs to a single release. Any other
        // package gives just the major and minor.
        const auto release = Version::parse(releases.back()).value();
        return is_runtime && releases.size() == 1 ? release : release.first(2);
    }
    if (is_runtime) return version->first(2);
    return name->cuda.empty() ? std::nullopt : std::optional(name->cuda.front().version);
}

void find_nvidias_files(const PythonFiles& files, std::uint64_t major, PythonNeeds& python) {
    const auto& root = files.place.root;
    std::vector<sys::Path> own;
    std::vector<sys::Path> others;
    for (const auto& folder : files.folders) {
        for (const auto& name : entries_of(folder / "nvidia")) {
            const auto wheel = folder / "nvidia" / sys::native(name);
            (is_for_major(wheel, major) ? own : others).push_back(wheel);
        }
    }
    for (const auto& name : entries_of(root / "targets")) {
        const auto target = root / "targets" / sys::native(name);
        const auto& packages = files.packages;
        const auto pin = std::ranges::find(packages, "cuda-version", &Package::name);
        (pin == packages.end() || pin->version.starts_with(std::to_string(major)) ? own : others)
            .push_back(target);
    }
    for (const auto& folder : own) {
        add_files(
            folder, [](const auto&) { return true; }, python);
        python.components.merge(components_in(folder));
    }
    // conda puts cuDNN, similar products and the libraries of CUDA 11 in the environment's common `include`
    // and `lib`, so they are picked out by name.
    std::vector<std::string> patterns;
    for (const auto& [product, names] : catalog().product_files)
        patterns.insert(patterns.end(), names.begin(), names.end());
    const auto& libraries = python_rules().libraries;
    const auto is_nvidias_file = [&](const std::string& name) {
        return any_glob_matches({"cu*", "libcu*", "libn*", "n*"}, name) &&
               (any_glob_matches(patterns, lowercase(name)) ||
                (libraries.contains(major) && is_among(name, libraries.at(major))));
    };
    if (sys::is_present(root / "conda-meta")) add_files(root, is_nvidias_file, python);
    // nvcc looks for the compiler's components beside itself, so the toolkit always gets its own copies.
    for (const auto& component : catalog().groups.at("compiler")) python.components.erase(component);

    own.insert(own.end(), others.begin(), others.end());
    for (const auto& folder : own) {
        if (sys::is_present(folder / "lib")) python.library_folders.push_back(folder / "lib");
    }
}

}  // namespace minictk::detect
