#pragma once

#include <set>

#include "model/machine.hpp"
#include "spec/names.hpp"

// Machines and libraries as people name them, by pins/compatibility.json and pins/versions.tsv.
namespace minictk::spec {

/// What `--gpu` and `--driver` say. `platform` decides how a driver's number is read.
Machine machine_named(const std::vector<std::string>& gpus, const std::string& driver, Platform platform);
/// The GPUs as CMake's CUDAARCHS and as PyTorch's TORCH_CUDA_ARCH_LIST spell them, each once.
std::string cmake_architectures(const std::vector<Gpu>& gpus);
std::string torch_architectures(const std::vector<Gpu>& gpus);

/// Nothing if the table lacks the model.
std::optional<Gpu> gpu_of_model(const std::string& name);
/// By the GPU's name or, if that is not known, by a capability that only such GPUs have.
bool is_for_data_centres(const Gpu& gpu);

/// The newest CUDA that is known to be fully supported by a driver such as 535 or 535.104.05; else 0.
Version cuda_for_driver(const Version& driver, Platform platform);

/// The minor versions of CUDA that have every one of these files.
std::set<Version> series_with(const std::vector<Name>& libraries);

}  // namespace minictk::spec
