#pragma once

#include <functional>
#include <optional>
#include <string>

#include "model/receipt.hpp"

namespace minictk::layout {

struct GenerateRules {
    Platform platform;
    bool links = true;
    /// False in another installer's toolkit, which gets none of the paths that only mimic NVIDIA's layout.
    bool extends_layout = true;
    bool hides_from_git = false;
    bool has_release_header = false;
    /// The root licence stays what it is, if a component still has that text.
    std::optional<Digest> current_license;
    /// Whether someone else's file holds a path. Such a file, like a component's, is never displaced.
    std::function<bool(const RelativePath&)> is_taken = [](const RelativePath&) { return false; };
};

struct Generated {
    std::vector<Entry> entries;
    /// The content of those files that are no copy of a component's, by its hash.
    std::map<Digest, std::string> texts;
    std::vector<RelativePath> excluded;
};

/// minictk's own entries for merged components: the root `LICENSE`, `version.json`, the `lib` link, and the
/// further paths and launchers of pins/layout.json.
Generated generate(const Version& cuda, const InstalledComponents& components, const GenerateRules& rules);

/// A header that every nvcc is given in the environment of a project or of `--cuda`. It stops an nvcc of
/// another minor version.
inline constexpr std::string_view release_header_path = ".minictk/release.h";
std::string release_header(const Version& cuda);

/// Those of `generate`'s files that let nvcc compile with a newer glibc than its release knew, with their
/// content.
std::map<RelativePath, std::string> math_headers(Platform platform, const InstalledComponents& components);

}  // namespace minictk::layout
