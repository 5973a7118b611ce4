#pragma once

#include <map>

#include "model/version.hpp"

namespace minictk {

/// What works with which release, from pins/compatibility.json. pins/README.md explains each key.
struct Compatibility {
    /// The releases of one minor version.
    struct Series {
        Version cuda;
        std::uint64_t newest_gcc = 0;
    };

    std::vector<Series> series;  ///< oldest first
    Version reads_nvcc_ccbin_from;
    std::map<std::string, Version>
        glibc_clashes;  ///< each function, and the first release that declares it as glibc does
    std::map<std::string, std::string> gcc_packages;  ///< by the distribution's id
};

const Compatibility& compatibility();

}  // namespace minictk
