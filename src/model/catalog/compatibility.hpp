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
        std::optional<Version> newest_msvc;
        std::optional<Version> linux_driver;  ///< the oldest driver that fully supports it, if known
        std::optional<Version> windows_driver;
        std::vector<std::uint64_t> gpus;  ///< the compute capabilities it builds for, ascending; 70 is 7.0
    };

    /// The GPU and driver that a range of another product's releases needs.
    struct Limit {
        Version from;
        std::optional<Version> before;
        std::uint64_t oldest_gpu = 0;
        std::uint64_t cuda_major = 0;  ///< `linux_driver` applies to the builds for this CUDA major
        std::optional<Version> linux_driver;
    };

    struct GccPackages {
        std::vector<std::string> systems;  ///< patterns such as "debian 12"
        std::string command;
        std::vector<std::uint64_t> majors;  ///< ascending
    };

    struct GpuModel {
        std::uint64_t capability = 0;
        bool is_for_data_centres = false;
    };

    std::vector<Series> series;  ///< oldest first
    Version reads_nvcc_ccbin_from;
    std::uint64_t oldest_gcc = 0;
    std::uint64_t oldest_clang = 0;
    /// For each suffix, such as the "a" of sm_90a: the first compute capability and the first CUDA release
    /// that support it.
    std::map<std::string, std::pair<std::uint64_t, Version>> gpu_suffixes;
    /// For each function whose declaration clashes with glibc's: the first CUDA release without the clash.
    std::map<std::string, Version> glibc_clashes;
    std::vector<GccPackages> gcc_packages;
    std::map<std::string, std::string> visual_studio;  ///< by the newest version of MSVC
    std::map<std::string, GpuModel> gpu_models;
    std::vector<std::string> gpu_name_extras;
    std::map<std::string, std::vector<std::uint64_t>> miscompiles;  ///< capabilities, by release
    std::vector<std::string> forward_compatibility_in;
    std::map<std::string, std::vector<Limit>> product_limits;
    std::map<std::string, Version> jetson_releases;
};

const Compatibility& compatibility();

}  // namespace minictk
