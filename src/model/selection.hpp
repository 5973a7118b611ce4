#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/digest.hpp"
#include "base/relative_path.hpp"
#include "base/version.hpp"
#include "model/platform.hpp"

namespace minictk {

/// Which of an archive's files are installed, as `--files` says.
enum class FileSet { all, build, runtime };

inline std::string_view name_of(FileSet set) {
    constexpr std::array<std::string_view, 3> names{"all", "build", "runtime"};
    return names.at(static_cast<std::size_t>(set));
}

inline std::optional<FileSet> find_file_set(std::string_view name) {
    for (const auto set : {FileSet::all, FileSet::build, FileSet::runtime}) {
        if (name_of(set) == name) return set;
    }
    return std::nullopt;
}

inline constexpr std::string_view cuda_product = "cuda";

/// "CUDA 13.0.2" or "cudnn 9.14.0", for messages.
inline std::string release_title(const std::string& product, const Version& version) {
    return (product == cuda_product ? "CUDA" : product) + ' ' + version.label();
}

/// One product's release, identified by the hash of its manifest.
struct Release {
    std::string product;
    Version version;
    Digest manifest;

    bool operator==(const Release&) const = default;
};

/// One archive, and all that is needed to fetch, check and place it. It names no host.
struct Artifact {
    Release release;
    std::string name;  ///< the manifest's key
    std::string title;
    std::string version;
    std::string license;
    std::string variant;           ///< such as `cuda12`; empty where the manifest has none
    std::uint64_t cuda_major = 0;  ///< the CUDA major that another product's build is for; 0 for CUDA's own
    std::vector<std::string> needs;
    RelativePath path;  ///< relative to the product's folder on a server
    Digest sha256;
    std::uint64_t size = 0;
    std::optional<Digest> contents;  ///< the hash of the unpacked files, if known
    std::optional<Platform> target;  ///< the platform that it is built for, if that is not the toolkit's
    FileSet file_set = FileSet::all;
    /// The sub-components to extract, such as cuda_crt from CUDA 12's nvcc archive. Empty means the whole
    /// archive.
    std::vector<std::string> parts;
    /// Files that were asked for by name. They must exist, and are kept whatever `file_set` says.
    std::vector<std::string> named_files;
    /// Patterns of further files to keep, such as the headers that the named files include.
    std::vector<std::string> extra_files;
    /// For an optional dependency, the components that bring it in. Empty means it is required. Receipts do
    /// not store this.
    std::vector<std::string> optional_for;
    /// The checksum of the index of this archive's pack, which a mirror may have. Receipts do not store this.
    std::optional<Checksum> pack;

    /// Returns the name, plus the target platform if it has one. A label is unique within a prefix.
    [[nodiscard]] std::string label() const {
        return target ? name + " for " + std::string(target->name) : name;
    }
    /// Whether this artifact wins a file collision with `other`. The toolkit's own platform comes first, then
    /// CUDA before other products, and then the name decides.
    [[nodiscard]] bool precedes(const Artifact& other) const {
        const auto rank = [](const Artifact& a) {
            return std::tuple(a.target ? a.target->name : "", a.release.product != cuda_product,
                              std::string_view(a.name));
        };
        return rank(*this) < rank(other);
    }
    /// Whether this installed artifact already has the files that installing `other` would give.
    [[nodiscard]] bool gives_files_of(const Artifact& other) const {
        return name == other.name && sha256 == other.sha256 && cuda_major == other.cuda_major &&
               parts == other.parts && file_set == other.file_set &&
               (file_set == FileSet::all ||
                (named_files == other.named_files && extra_files == other.extra_files)) &&
               (!other.contents || other.contents == contents);
    }
    bool operator==(const Artifact&) const = default;
};

/// A resolved request for one platform.
struct Selection {
    Platform platform;
    std::vector<Release> releases;  ///< CUDA's first, the others by name
    std::vector<Artifact> artifacts;
    std::vector<Platform> targets;  ///< every requested target, even one with no artifact

    /// Such as "CUDA 13.0.2 for linux-64".
    [[nodiscard]] std::string title() const {
        return release_title(releases.front().product, releases.front().version) + " for " +
               std::string(platform.name);
    }
};

/// Returns the `targets` that none of the artifacts is built for, in the order of `Platform::all`. They are
/// stored, so that a component which is added later is fetched for them too.
std::vector<Platform> idle_targets(const std::vector<Platform>& targets,
                                   const std::vector<Artifact>& artifacts);

}  // namespace minictk
