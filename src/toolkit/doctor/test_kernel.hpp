#pragma once

#include "base/sys/folder.hpp"
#include "base/sys/process.hpp"
#include "base/version.hpp"
#include "minictk/toolkit.hpp"
#include "model/platform.hpp"

namespace minictk::doctor {

/// The command that installs the distribution's newest GCC up to `newest`; empty if it is not known to have
/// one.
std::string gcc_install_command(const std::string& distribution, std::uint64_t newest);
/// Names the newest MSVC that the release accepts.
std::string hint_at_msvc(const Version& cuda);

/// A small program that `doctor` builds with a toolkit's nvcc and, where there is a GPU, runs.
class TestKernel {
public:
    /// `environment` already has the toolkit's changes.
    TestKernel(sys::Path nvcc, Version cuda, Variables environment);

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
    Version cuda_;
    Variables environment_;
    sys::Temporary folder_;
};

}  // namespace minictk::doctor
