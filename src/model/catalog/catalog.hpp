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
        /// Another product that some releases of this product link against.
        struct Link {
            std::string with;  ///< the product, perhaps with "=VERSION"
            std::string library;
            std::optional<Version> from;
            std::optional<Version> before;
        };

        Names defaults;
        Names others;    ///< its components other than the defaults
        Names needs;     ///< toolkit components that it needs; empty if it does not use CUDA
        Lists in_place;  ///< components that replace the defaults, and what each needs
        std::vector<Link> links;
        bool has_own_library_numbers = false;  ///< the N in its `.so.N` is not its major version
    };

    /// A component that older releases ship inside another component's archive.
    struct Part {
        std::string whole;  ///< the component whose archive contains this part
        Names files;        ///< patterns of the part's paths in that archive
    };

    /// A known error message that installing a component cannot fix.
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
    Lists at_run_time;   ///< components that are not used at run time, and their replacements
    Lists for_a_target;  ///< components that only the build machine uses, and their replacements for a target
    std::map<std::string, std::string> renamed;
    Names toolkit;
    Names driver;
    Names tools;         ///< components that no program is built from or linked with
    Names version_from;  ///< the first of these components that a toolkit has sets the toolkit's version
    std::map<std::string, Product> products;
    std::map<std::uint64_t, std::string> cuda_majors;  ///< the release date of each major version of CUDA

    // The spellings that users and other tools have for components, files and platforms.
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

    /// Returns the product that a file or package belongs to, if minictk cannot install that product;
    /// otherwise null.
    [[nodiscard]] const Elsewhere* find_elsewhere(std::string_view name) const;
    /// Returns a component's name in the catalog, which stays the same when NVIDIA renames its manifest key.
    [[nodiscard]] std::string identity(const std::string& key) const;
};

const Catalog& catalog();

/// A component's identity and its platform. A prefix has at most one artifact for each such pair.
using ComponentId = std::pair<std::string, std::string_view>;
/// The platform is empty for an artifact that is built for the toolkit's own platform.
ComponentId component_id(const Artifact& artifact);

/// A row of pins/files.tsv.
struct KnownFile {
    std::string name;
    std::string component;
    Version first;  ///< the first minor version of CUDA that is known to have the file
    Version last;
    std::optional<Version> gone;  ///< the first later version that is known to lack the file
    std::vector<std::string> includes;
};
/// Returns the rows of pins/files.tsv for a file name, ignoring case, followed by the matching files in
/// pins/names.json.
std::vector<KnownFile> known_files(std::string_view name);

/// Returns the newest minor version of CUDA that pins/files.tsv covers.
Version newest_with_known_files();

/// A row of pins/versions.tsv.
struct KnownVersion {
    Version version;
    /// The CUDA releases that have this version, oldest first. A minor version stands for a release that is
    /// not known exactly.
    std::vector<std::string> releases;
};
/// Returns the known versions of a component, oldest first.
std::vector<KnownVersion> known_versions(const std::string& component);

}  // namespace minictk
