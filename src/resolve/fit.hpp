#pragma once

#include "detect/facts.hpp"
#include "fetch/acquire/session.hpp"
#include "spec/spec.hpp"

// Which releases fit a machine, a Python environment or a program.
namespace minictk::resolve {

enum class GpuFit { fits, too_old, too_new, miscompiled };
GpuFit gpu_fit(const Version& release, const Gpu& gpu);

/// Returns why a release of CUDA does not fit the machine, or an empty string if it fits. The text follows
/// the release's name in a message, as in "needs a newer driver".
std::string misfit(const Version& release, const Machine& machine);
/// As `misfit`, for another product's build for CUDA `cuda` on `platform`. A GPU or driver that does not fit
/// that CUDA either is ignored, since the toolkit is then meant for another machine.
std::string product_misfit(const Release& release, const Version& cuda, Platform platform,
                           const Machine& machine);
/// Returns a hint on where to get the forward-compatibility package, which lets a release run on
/// an older driver.
Hint forward_compatibility(const Version& release);
/// Returns the same hint if the machine's driver is too old for the release and its GPUs can use the package.
/// Otherwise returns an empty hint.
Hint forward_compatibility(const Version& release, Platform platform, const Machine& machine);
/// Throws unless the release can build for all the GPUs. The hint names the nearest release that can.
void require_buildable(const Version& release, const std::vector<Gpu>& gpus);
/// Warns of each release that does not fit the machine. The first of `releases` must be CUDA's.
void warn_of_misfits(const std::vector<Release>& releases, Platform platform, const Machine& machine,
                     const Reporter& reporter);

/// Returns why a release is unsuitable, worded to follow the release's name, or an empty string if
/// it is suitable.
using Objection = std::function<std::string(const Version&)>;
/// Returns an `Objection` that rejects a release of CUDA if it lacks a file that the spec names, or if a
/// package name in the spec is for another version of CUDA.
Objection lacking_names(const spec::Spec& spec);

/// Returns why PyTorch's build cannot run on the machine, with a hint on which build to install. Returns
/// nothing if no problem is known.
std::optional<std::pair<std::string, Hint>> torch_misfit(const detect::Torch& torch, const Machine& machine);

/// Returns the error for a Python environment that should decide the CUDA version, but has no package
/// built for CUDA.
Error no_cuda_in(const detect::Needs& needs);
/// Returns an item such as `cudnn=9.x` for each product in `supplies`, except the products that
/// `named` already has.
std::vector<std::string> products_of(const detect::Supplies& supplies, const std::string& who,
                                     const spec::Spec& named = {});

/// Returns `spec` with "auto" replaced by a release, and with the version, components and products that
/// `--for` needs.
spec::Spec fitted(Session& session, spec::Spec spec, detect::Facts& facts);

}  // namespace minictk::resolve
