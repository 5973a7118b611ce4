#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "model/digest.hpp"
#include "model/file_set.hpp"
#include "model/platform.hpp"
#include "model/relative_path.hpp"
#include "model/version.hpp"

namespace minictk {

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
    RelativePath path;  ///< below the product's folder on a server
    Digest sha256;
    std::uint64_t size = 0;
    std::optional<Digest> contents;  ///< of the unpacked files, where known
    std::optional<Platform> target;  ///< the platform that it is built for, if that is not the toolkit's
    FileSet file_set = FileSet::all;
    /// If only some of the archive is wanted: the components that later releases made of those files.
    std::vector<std::string> parts;
    /// If an install can do without it: the components that bring it along. Receipts do not keep this.
    std::vector<std::string> optional_for;
    /// Of the index of the pack that a mirror may have. Receipts do not keep this either.
    std::optional<Checksum> pack;

    /// Its name, and its platform unless that is the toolkit's. No two in one prefix have the same.
    [[nodiscard]] std::string label() const {
        return target ? name + " for " + std::string(target->name) : name;
    }
    /// Who wins a collision: the toolkit's own platform first, then CUDA before other products, then by name.
    [[nodiscard]] bool precedes(const Artifact& other) const {
        const auto rank = [](const Artifact& a) {
            return std::tuple(a.target ? a.target->name : "", a.release.product != cuda_product,
                              std::string_view(a.name));
        };
        return rank(*this) < rank(other);
    }
    /// Whether this one, which is installed, has the files that `wanted` would give.
    [[nodiscard]] bool gives_files_of(const Artifact& wanted) const {
        return name == wanted.name && sha256 == wanted.sha256 && cuda_major == wanted.cuda_major &&
               parts == wanted.parts && file_set == wanted.file_set &&
               (!wanted.contents || wanted.contents == contents);
    }
    bool operator==(const Artifact&) const = default;
};

/// A resolved request for one platform.
struct Selection {
    Platform platform;
    std::vector<Release> releases;  ///< CUDA's first, the others by name
    std::vector<Artifact> artifacts;
    std::vector<std::string> exclude;  ///< a lock file's own patterns
    /// In a project's lock file: the lists in the project's file that it was resolved from, by their keys.
    std::map<std::string, std::vector<std::string>> project;
};

/// A lock file: the same releases, resolved for one or more platforms.
using Selections = std::vector<Selection>;

}  // namespace minictk
