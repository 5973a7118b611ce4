#pragma once

#include <map>

#include "base/version.hpp"

namespace minictk {

/// What is known of Python's packages, from pins/python.json. pins/README.md explains each key.
struct PythonRules {
    using Names = std::vector<std::string>;

    /// A package whose files do not show all that it needs.
    struct Package {
        Names names;
        std::string title;
        Names modules;
        Names builds_with;
        Names opens;  ///< libraries such as "cublas"
        Names links;  ///< likewise, but they count only where its files are not at hand
        std::map<Version, std::uint64_t> cuda_from;
        std::map<Version, std::uint64_t> cudnn_from;
        bool finds_wheels = false;
        bool uses_xla = false;
    };

    std::vector<Package> packages;
    std::map<std::uint64_t, Names> libraries;  ///< by CUDA's major
    std::map<std::string, Names> companions;
    Names optional_files;
    std::map<Version, std::optional<Version>> torch_default_cuda;
    std::map<Version, std::vector<std::uint64_t>> torch_builds;  ///< capabilities, by CUDA
};

const PythonRules& python_rules();

}  // namespace minictk
