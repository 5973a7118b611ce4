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

    struct Product {
        Names defaults;
        Names needs;  ///< components of the toolkit; none for a product that does not use CUDA
    };

    /// A component that older releases have inside another.
    struct Part {
        std::string whole;
        Names files;  ///< patterns of paths in the whole's archive
    };
    using Lists = std::map<std::string, Names>;

    Lists groups;
    Lists needs;
    Lists uses;  ///< dependencies that an install can do without
    std::map<std::string, Part> parts;
    Lists at_run_time;   ///< components that no running program uses, and what takes their place
    Lists for_a_target;  ///< likewise, those that serve only the machine that builds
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
    Lists files;
    Lists product_files;
    Lists platform_names;

    /// A component's name in the catalog, which stays the same when NVIDIA renames its key.
    [[nodiscard]] std::string identity(const std::string& key) const;
};

const Catalog& catalog();

/// What a prefix has at most one of: a component, by its identity, for one platform.
using ComponentId = std::pair<std::string, std::string_view>;
/// The platform's part is empty for the toolkit's own.
ComponentId component_id(const Artifact& artifact);

}  // namespace minictk
