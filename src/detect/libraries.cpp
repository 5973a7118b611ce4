#include "detect/probe.hpp"

#include <algorithm>

#include "base/sys/folder.hpp"
#include "base/text/text.hpp"
#include "model/catalog/layout_rules.hpp"
#include "spec/names.hpp"

namespace minictk::detect {

std::vector<sys::Path> system_library_folders() {
    return {"/usr/local/lib",
            "/usr/local/lib64",
            "/usr/lib/x86_64-linux-gnu",
            "/usr/lib/aarch64-linux-gnu",
            "/usr/lib/powerpc64le-linux-gnu",
            "/usr/lib64",
            "/usr/lib"};
}

bool has_driver_library(const Variables& environment) {
    auto folders = system_library_folders();
    folders.emplace_back("/usr/lib/wsl/lib");
    for (const auto& folder : split(sys::variable(environment, "LD_LIBRARY_PATH"), ":"))
        folders.push_back(sys::native(folder));
    return std::ranges::any_of(
        folders, [](const sys::Path& folder) { return sys::is_present(folder / "libcuda.so.1"); });
}

std::optional<std::map<std::string, std::string>> missing_libraries(const sys::Path& root,
                                                                    const Receipt& receipt,
                                                                    const Variables& environment) {
    const auto ldd = sys::find_program("ldd", environment);
    if (!ldd || sys::on_windows) return std::nullopt;
    std::map<std::string, std::string> missing;
    for (const auto& [path, entry] : tree_of(receipt.components)) {
        if (!entry.is_file() || path.parent().str() != "lib64" || !glob_matches("lib*.so*", path.name()) ||
            any_glob_matches(layout_rules(receipt.platform).plugins, path.name()))
            continue;
        const auto output = sys::run_captured(*ldd, {sys::text(sys::below(root, path))}, environment).output;
        for (const auto& line : split(output, "\n")) {
            // glibc writes "NAME => PATH" or "NAME => not found", and musl "Error loading shared
            // library NAME: ...".
            const auto words = split(line, " \t:");
            const bool is_musls = line.starts_with("Error loading shared library ") && words.size() > 4;
            if (!is_musls && line.find(" => ") == std::string::npos) continue;
            const auto& name = words[is_musls ? 4 : 0];
            // A toolkit library that is found only in another CUDA on this machine counts as missing, since
            // it would be absent if the toolkit were copied elsewhere.
            const bool is_elsewhere =
                spec::is_toolkit_file(name) && !sys::is_present(root / "lib64" / sys::native(name));
            if ((is_musls || line.ends_with("=> not found") || is_elsewhere) && !spec::is_drivers(name))
                missing.emplace(name, path.name());
        }
    }
    return missing;
}

}  // namespace minictk::detect
