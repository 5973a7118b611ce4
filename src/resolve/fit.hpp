#pragma once

#include "detect/facts.hpp"
#include "fetch/acquire/session.hpp"
#include "spec/spec.hpp"

// Which releases fit a machine, a Python environment or a program.
namespace minictk::resolve {

enum class GpuFit { fits, too_old, too_new };
GpuFit gpu_fit(const Version& release, const Gpu& gpu);

/// Why a release of CUDA does not fit, worded to follow its name; empty if it fits.
std::string misfit(const Version& release, const Machine& machine);
/// Likewise for cuDNN.
std::string cudnn_misfit(const Version& cudnn, const Machine& machine);
/// Throws, naming a release that can, unless this one builds for all the GPUs.
void require_buildable(const Version& release, const std::vector<Gpu>& gpus);
void warn_of_misfits(const std::vector<Release>& releases, const Machine& machine, const Reporter& reporter);

/// Puts a release in place of "auto", and adds the version, components and products that `--for` needs.
spec::Spec fitted(Session& session, spec::Spec spec, detect::Facts& facts);

}  // namespace minictk::resolve
