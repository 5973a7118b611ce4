#pragma once

#include <set>

#include "model/machine.hpp"
#include "spec/names.hpp"

// Interprets the names of GPUs, drivers and libraries, using pins/compatibility.json and pins/versions.tsv.
namespace minictk::spec {

/// Returns the machine that `--gpu` and `--driver` describe. `platform` decides how a driver's version is
/// read.
Machine machine_named(const std::vector<std::string>& gpus, const std::string& driver, Platform platform);
/// These return the GPUs, without duplicates, as the value of CMake's CUDAARCHS and of PyTorch's
/// TORCH_CUDA_ARCH_LIST.
std::string cmake_architectures(const std::vector<Gpu>& gpus);
std::string torch_architectures(const std::vector<Gpu>& gpus);

/// Returns the GPU with that model name, or nothing if the table lacks the model.
std::optional<Gpu> gpu_of_model(const std::string& name);
/// Whether the GPU is a data-centre model. A GPU with an unknown name counts only if every known model with
/// its compute capability is a data-centre model.
bool is_for_data_centres(const Gpu& gpu);

/// Returns the newest CUDA that a driver such as 535 or 535.104.05 is known to support fully, or 0 if there
/// is none.
Version cuda_for_driver(const Version& driver, Platform platform);

/// Returns the minor versions of CUDA that have all of these libraries.
std::set<Version> series_with(const std::vector<Name>& libraries);

}  // namespace minictk::spec
