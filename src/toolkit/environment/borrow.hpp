#pragma once

#include "base/reporter.hpp"
#include "detect/needs.hpp"
#include "minictk/toolkit.hpp"

namespace minictk::environment {

/// Puts the headers and libraries of NVIDIA's packages in a Python environment on the search paths. Wheels
/// have no `libcublas.so` to link with, so builds get a folder of links in the cache. It has only the headers
/// that the toolkit lacks, so that those which go with nvcc are always its own.
void borrow(const probe::Needs& needs, const sys::Path& toolkit, const sys::Path& cache,
            const Reporter& reporter, Environment& environment);

}  // namespace minictk::environment
