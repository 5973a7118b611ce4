#pragma once

#include <set>

#include "model/machine.hpp"
#include "spec/names.hpp"

// Which releases fit a machine or a program, by pins/compatibility.json and pins/versions.tsv.
namespace minictk::choose {

/// What `--gpu` and `--driver` say. `platform` decides how a driver's number is read.
Machine machine_named(const std::vector<std::string>& gpus, const std::string& driver, Platform platform);
/// The newest CUDA that is known to be fully supported by a driver such as 535 or 535.104.05; else 0.
Version cuda_for_driver(const Version& driver, Platform platform);

enum class GpuFit { fits, too_old, too_new };
GpuFit gpu_fit(const Version& release, const Gpu& gpu);

/// Why a release of CUDA does not fit, worded to follow its name; empty if it fits.
std::string misfit(const Version& release, const Machine& machine);
/// Likewise for cuDNN.
std::string cudnn_misfit(const Version& cudnn, const Machine& machine);

/// The minor versions of CUDA that have every one of these libraries.
std::set<Version> series_with(const std::vector<Name>& libraries);

}  // namespace minictk::choose
