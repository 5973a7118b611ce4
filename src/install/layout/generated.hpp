#pragma once

#include <functional>
#include <optional>
#include <string>

#include "model/receipt.hpp"

namespace minictk::layout {

struct GenerateRules {
    Platform platform;
    bool links = true;
    /// Whether to add the paths that only mimic NVIDIA's layout. False in another installer's toolkit.
    bool extends_layout = true;
    bool hides_from_git = false;
    bool has_release_header = false;
    /// The hash of the existing root `LICENSE`, which is kept if some component still has that text.
    std::optional<Digest> current_license;
    /// Returns true if a foreign file is in the way of the path. A generated entry never replaces a foreign
    /// file or a component's file.
    std::function<bool(const RelativePath&)> is_taken = [](const RelativePath&) { return false; };
};

struct Generated {
    std::vector<Entry> entries;
    /// The content of each generated file, by its hash. Copies of components' files are not included.
    std::map<Digest, std::string> texts;
    std::vector<RelativePath> excluded;
};

/// Returns the entries that minictk adds to the merged components: the root `LICENSE`, `version.json`, the
/// `lib` link, and the extra paths and launchers that pins/layout.json lists.
Generated generate(const Version& cuda, const InstalledComponents& components, const GenerateRules& rules);

/// A header that stops the build if nvcc is not of the toolkit's major and minor version. The environment of
/// a project or of `--cuda` makes every nvcc include it.
inline constexpr std::string_view release_header_path = ".minictk/release.h";
/// With this folder on CPATH, the headers of the project's other releases refuse to compile, and each object
/// file gets the text `build_stamp`, followed by the release.
inline constexpr std::string_view selected_header_folder = ".minictk/include";
inline constexpr std::string_view build_stamp = "minictk: CUDA ";
/// Returns the path and content of each header for those checks, in a toolkit with the files of `tree`.
std::map<RelativePath, std::string> release_headers(const Version& cuda, const Tree& tree);

/// Returns the path and content of each header that lets nvcc compile with a glibc that is newer than its
/// release. `generate` adds these headers to the toolkit.
std::map<RelativePath, std::string> math_headers(Platform platform, const InstalledComponents& components);

}  // namespace minictk::layout
