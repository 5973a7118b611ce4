#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/selection.hpp"

namespace minictk {

/// Facts that NVIDIA's manifests lack, from the JSON files in pins/, which pins/README.md explains.
struct Catalog {
    using Names = std::vector<std::string>;
    using Lists = std::map<std::string, Names>;

    struct Product {
        /// Another product that some of its releases link.
        struct Link {
            std::string with;  ///< the product, perhaps with "=VERSION"
            std::string library;
            std::optional<Version> from;
            std::optional<Version> before;
        };

        Names defaults;
        Names others;    ///< its further components
        Names needs;     ///< components of the toolkit; none for a product that does not use CUDA
        Lists in_place;  ///< components that stand in place of the defaults, and what they need
        std::vector<Link> links;
        bool has_own_library_numbers = false;  ///< the N of its `.so.N` is not its version's
    };

    /// A component that older releases have inside another.
    struct Part {
        std::string whole;
        Names files;  ///< patterns of paths in the whole's archive
    };

    /// An error message that no component mends.
    struct Cause {
        Names phrases;
        std::string cause;
        std::string remedy;
    };

    /// One of NVIDIA's products that has no redistrib archives.
    struct Elsewhere {
        std::string title;
        Names names;
        std::string remedy;
    };

    Lists groups;
    Lists needs;
    Lists uses;   ///< dependencies that an install can do without
    Lists opens;  ///< optional dependencies that a running program loads
    std::map<std::string, Part> parts;
    Lists at_run_time;   ///< components that no running program uses, and what takes their place
    Lists for_a_target;  ///< components that serve only the machine that builds, and what takes their place
    std::map<std::string, std::string> renamed;
    Names toolkit;
    Names driver;
    Names tools;         ///< components that no program is built from or linked with
    Names version_from;  ///< the first of these that a toolkit has gives it its version
    std::map<std::string, Product> products;
    std::map<std::uint64_t, std::string> cuda_majors;  ///< the day on which each came out

    // How people name things.
    std::map<std::string, std::string> aliases;
    Names prefixes;
    Names suffixes;
    Names without_files;
    Lists cmake_targets;
    Names cmake_targets_of_old_releases;
    Names messages;
    Names prose;
    Names means_nvcc;
    std::vector<Cause> causes;
    Lists files;
    Names library_series;
    Names driver_names;
    std::vector<Elsewhere> elsewhere;
    Lists product_files;
    Lists platform_names;

    /// The product that minictk cannot install to which a file or package belongs; null if there is none.
    [[nodiscard]] const Elsewhere* find_elsewhere(std::string_view name) const;
    /// A component's name in the catalog, which stays the same when NVIDIA renames its key.
    [[nodiscard]] std::string identity(const std::string& key) const;
};

const Catalog& catalog();

/// What a prefix has at most one of: a component, by its identity, for one platform.
using ComponentId = std::pair<std::string, std::string_view>;
/// The platform is empty for an artifact that is built for the toolkit's own platform.
ComponentId component_id(const Artifact& artifact);

/// A row of pins/files.tsv.
struct KnownFile {
    std::string name;
    std::string component;
    Version first;  ///< the first minor version that has been seen to have the file
    Version last;
    std::optional<Version> gone;  ///< the first later version that has been seen to lack it
    std::vector<std::string> includes;
};
/// The rows for a file's name, ignoring case, followed by the matching files in pins/names.json.
std::vector<KnownFile> known_files(std::string_view name);

/// The newest minor version of CUDA whose files pins/files.tsv has.
Version newest_with_known_files();

/// A row of pins/versions.tsv.
struct KnownVersion {
    Version version;
    std::vector<std::string>
        releases;  ///< of CUDA, oldest first; only a minor version where no more is known
};
/// The versions that a component has had, oldest first.
std::vector<KnownVersion> known_versions(const std::string& component);

}  // namespace minictk
