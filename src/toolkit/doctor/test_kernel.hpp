#pragma once

#include "base/sys/folder.hpp"
#include "base/sys/process.hpp"
#include "minictk/toolkit.hpp"
#include "model/platform.hpp"

namespace minictk::doctor {

/// A small program that `doctor` builds with a toolkit's nvcc and, where there is a GPU, runs.
class TestKernel {
public:
    /// `environment` already has the toolkit's changes.
    TestKernel(sys::Path nvcc, Variables environment);

    /// If the host compiler is too new or missing, looks for one on this machine that works.
    [[nodiscard]] Finding compile() const;
    /// Skipped if this machine has no compiler for the target.
    [[nodiscard]] Finding link_for(Platform target) const;
    /// Runs the kernel on the GPU. `compile` must have succeeded.
    [[nodiscard]] Finding run() const;

private:
    /// With no `compiler`, nvcc gets the one that CMake would give it: CUDAHOSTCXX, if that is set.
    [[nodiscard]] sys::Finished build(std::vector<std::string> flags, std::string compiler = {},
                                      const char* output = "kernel") const;
    [[nodiscard]] std::string host_compiler() const;
    [[nodiscard]] Hint hint_at_another_compiler() const;

    sys::Path nvcc_;
    Variables environment_;
    sys::Temporary folder_;
};

}  // namespace minictk::doctor
