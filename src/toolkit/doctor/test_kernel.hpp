#pragma once

#include "base/sys/folder.hpp"
#include "base/sys/process.hpp"
#include "base/version.hpp"
#include "minictk/toolkit.hpp"
#include "model/platform.hpp"

namespace minictk::doctor {

/// Returns the command that installs the distribution's newest GCC up to version `newest`, or an empty string
/// if no such package is known.
std::string gcc_install_command(const std::string& distribution, std::uint64_t newest);
/// Returns a hint that names the newest MSVC that the release accepts.
std::string hint_at_msvc(const Version& cuda);

/// A small program that `doctor` builds with a toolkit's nvcc and, where there is a GPU, runs.
class TestKernel {
public:
    /// `environment` already has the toolkit's changes.
    TestKernel(sys::Path nvcc, Version cuda, Variables environment);

    /// Compiles and links the kernel. If the host compiler is too new or missing, the hint names a compiler
    /// on this machine that works, if there is any.
    [[nodiscard]] Finding compile() const;
    /// Cross-compiles and links the kernel. The check is skipped if this machine has no compiler for the
    /// target.
    [[nodiscard]] Finding link_for(Platform target) const;
    /// Runs the kernel on the GPU. `compile` must have succeeded.
    [[nodiscard]] Finding run() const;

private:
    /// Runs nvcc on the kernel. If `compiler` is empty, the host compiler is CUDAHOSTCXX if that is set, as
    /// it would be under CMake.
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
