#pragma once

#include <map>

#include "base/version.hpp"

namespace minictk {

/// What works with which release, from pins/compatibility.json. pins/README.md explains each key.
struct Compatibility {
    /// The releases of one minor version.
    struct Series {
        Version cuda;
        std::uint64_t newest_gcc = 0;
        std::optional<Version> linux_driver;  ///< the oldest driver that fully supports it, if known
        std::optional<Version> windows_driver;
        std::vector<std::uint64_t> gpus;  ///< the compute capabilities that it builds for, rising; 70 is 7.0
    };

    std::vector<Series> series;  ///< oldest first
    Version reads_nvcc_ccbin_from;
    std::uint64_t oldest_gcc = 0;
    std::uint64_t oldest_clang = 0;
    /// For each suffix of a capability, the first capability that takes it and the first release that knows
    /// it.
    std::map<std::string, std::pair<std::uint64_t, Version>> gpu_suffixes;
    /// For each function, the first release that declares it as glibc does.
    std::map<std::string, Version> glibc_clashes;
    std::map<std::string, std::string> gcc_packages;            ///< by the distribution's id
    std::map<std::string, std::vector<std::string>> gpu_names;  ///< patterns, by compute capability
    std::map<Version, std::uint64_t> cudnn_gpus;  ///< the oldest capability, from each release of cuDNN on
    std::map<std::string, Version> jetson_releases;
    std::map<std::string, std::vector<std::string>> python_packages;  ///< the components that each uses
};

const Compatibility& compatibility();

}  // namespace minictk
