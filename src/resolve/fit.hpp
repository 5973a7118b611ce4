#pragma once

#include "detect/facts.hpp"
#include "fetch/acquire/session.hpp"
#include "spec/spec.hpp"

// Which releases fit a machine, a Python environment or a program.
namespace minictk::resolve {

enum class GpuFit { fits, too_old, too_new, miscompiled };
GpuFit gpu_fit(const Version& release, const Gpu& gpu);

/// Why a release of CUDA does not fit, worded to follow its name; empty if it fits.
std::string misfit(const Version& release, const Machine& machine);
/// Likewise for another product's build for CUDA `cuda` on `platform`. A GPU or driver that does not fit that
/// CUDA either sets no limit, since the toolkit is then meant for another machine.
std::string product_misfit(const Release& release, const Version& cuda, Platform platform,
                           const Machine& machine);
/// Where to get the package with which a release runs on an older driver.
Hint forward_compatibility(const Version& release);
/// That hint if the machine's driver is too old for the release and its GPUs can use the package; else no
/// hint.
Hint forward_compatibility(const Version& release, Platform platform, const Machine& machine);
/// Throws, naming a release that can, unless this one builds for all the GPUs.
void require_buildable(const Version& release, const std::vector<Gpu>& gpus);
/// CUDA's release comes first.
void warn_of_misfits(const std::vector<Release>& releases, Platform platform, const Machine& machine,
                     const Reporter& reporter);

/// Says why a release does not do, worded to follow its name; empty if it does.
using Objection = std::function<std::string(const Version&)>;
/// Objects to the releases of CUDA that lack a file which the spec names, or that a package's name rules out.
Objection lacking_names(const spec::Spec& spec);

/// Why PyTorch's build cannot run on the machine, and which build to install; nothing if it can, as far as is
/// known.
std::optional<std::pair<std::string, Hint>> torch_misfit(const detect::Torch& torch, const Machine& machine);

/// The error for a Python environment that is to give the version, and cannot.
Error no_cuda_in(const detect::Needs& needs);
/// Items such as `cudnn=9.x` for the supplies' products, except those that are `named`.
std::vector<std::string> products_of(const detect::Supplies& supplies, const std::string& who,
                                     const spec::Spec& named = {});

/// Puts a release in place of "auto", and adds the version, components and products that `--for` needs.
spec::Spec fitted(Session& session, spec::Spec spec, detect::Facts& facts);

}  // namespace minictk::resolve
