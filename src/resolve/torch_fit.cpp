#include <algorithm>

#include "model/catalog/python_rules.hpp"
#include "resolve/fit.hpp"

namespace minictk::resolve {
namespace {

/// Returns why the build cannot run on the machine, worded to follow the build's name. Returns an empty
/// string if it can run.
std::string why_torch_fails(const detect::Torch& torch, const Machine& machine) {
    // Only the major is compared, since PyTorch's kernels also run on an older driver of the same CUDA major.
    if (machine.cuda && machine.cuda->number(0) < torch.cuda.number(0))
        return "needs a newer driver than this one, which supports CUDA " + machine.cuda->label();
    for (const auto& gpu : machine.gpus) {
        // A compiled kernel runs on later GPUs with the same major capability. PTX runs on all later GPUs.
        const auto runs = [&](const Gpu& built) {
            if (built.suffix == "a") return built.capability == gpu.capability;
            return built.capability <= gpu.capability &&
                   (built.code == Gpu::Code::ptx || built.capability / 10 == gpu.capability / 10);
        };
        const auto fit = gpu_fit(torch.cuda, Gpu{gpu.capability / 10 * 10});
        const bool is_out_of_reach = fit == GpuFit::too_new ? gpu_fit(torch.cuda, gpu) == fit
                                                            : gpu_fit(torch.cuda, gpu) == GpuFit::too_old;
        if (torch.gpus.empty() ? is_out_of_reach : std::ranges::none_of(torch.gpus, runs))
            return "has no kernels for " + gpu.label();
    }
    return {};
}

}  // namespace

std::optional<std::pair<std::string, Hint>> torch_misfit(const detect::Torch& torch, const Machine& machine) {
    const auto why = why_torch_fails(torch, machine);
    if (why.empty()) return std::nullopt;
    Hint hint = "upgrade the driver: no known PyTorch build supports both this driver and the GPU";
    for (const auto& [cuda, capabilities] : python_rules().torch_builds) {
        detect::Torch build{cuda};
        for (const auto capability : capabilities) build.gpus.push_back({capability});
        if (cuda == torch.cuda || !why_torch_fails(build, machine).empty()) continue;
        hint = fmt::format(
            "install PyTorch's build for CUDA {}, as with `uv pip install --reinstall-package torch "
            "--torch-backend cu{} torch`",
            cuda.label(), replace_all(cuda.label(), ".", ""));
    }
    return std::pair(fmt::format("PyTorch's build for CUDA {} {}", torch.cuda.label(), why), hint);
}

}  // namespace minictk::resolve
