#pragma once

#include <map>

#include "base/version.hpp"

namespace minictk {

/// Facts about Python packages, from pins/python.json. pins/README.md explains each key.
struct PythonRules {
    using Names = std::vector<std::string>;

    /// A package whose needs cannot all be read from its files.
    struct Package {
        Names names;
        std::string title;
        Names modules;
        Names builds_with;
        Names opens;  ///< libraries that it loads at run time, such as "cublas"
        Names links;  ///< libraries that it links against; used only if its files cannot be read
        std::map<Version, std::uint64_t> cuda_from;
        std::map<Version, std::uint64_t> cudnn_from;
        bool finds_wheels = false;
        bool uses_xla = false;
    };

    std::vector<Package> packages;
    std::map<std::uint64_t, Names> libraries;  ///< by major version of CUDA
    std::map<std::string, Names> companions;
    Names optional_files;
    std::map<Version, std::optional<Version>> torch_default_cuda;
    std::map<Version, std::vector<std::uint64_t>> torch_builds;  ///< compute capabilities, by CUDA version
};

const PythonRules& python_rules();

}  // namespace minictk
