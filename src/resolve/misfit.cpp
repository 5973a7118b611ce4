#include <algorithm>

#include "model/catalog/compatibility.hpp"
#include "resolve/fit.hpp"

namespace minictk::resolve {

GpuFit gpu_fit(const Version& release, const Gpu& gpu) {
    const auto& all = compatibility().series;
    const auto after = std::ranges::upper_bound(all, release.first(2), {}, &Compatibility::Series::cuda);
    const auto& gpus = (after == all.begin() ? after : after - 1)->gpus;
    if (gpu.capability < gpus.front()) return GpuFit::too_old;
    if (!gpu.suffix.empty()) {
        const auto& [first_gpu, first_release] = compatibility().gpu_suffixes.at(gpu.suffix);
        if (gpu.capability < first_gpu || release < first_release) return GpuFit::too_new;
    }
    // A release that is newer than the table may build for more than its last row does.
    return std::ranges::binary_search(gpus, gpu.capability) || release.first(2) > all.back().cuda
               ? GpuFit::fits
               : GpuFit::too_new;
}

std::string misfit(const Version& release, const Machine& machine) {
    for (const auto& gpu : machine.gpus) {
        if (gpu_fit(release, gpu) != GpuFit::fits) return "cannot build for " + gpu.label();
    }
    if (!machine.cuda || release.first(2) <= *machine.cuda) return {};
    return machine.cuda->number(0) == 0
               ? "needs a newer driver"
               : "needs a newer driver than this one, which fully supports CUDA " + machine.cuda->label();
}

std::string cudnn_misfit(const Version& cudnn, const Machine& machine) {
    Gpu oldest;
    for (const auto& [from, capability] : compatibility().cudnn_gpus) {
        if (cudnn >= from) oldest.capability = capability;
    }
    for (const auto& gpu : machine.gpus) {
        if (gpu.capability < oldest.capability)
            return fmt::format("cannot run on {}: it needs {}", gpu.label(), oldest.number());
    }
    return {};
}

void require_buildable(const Version& release, const std::vector<Gpu>& gpus) {
    const auto why = misfit(release, {.gpus = gpus});
    if (why.empty()) return;
    // The nearest release that can is the oldest of the newer ones, or else the newest of the older ones.
    std::optional<Version> nearest;
    for (const auto& series : compatibility().series) {
        if ((!nearest || *nearest < release) && misfit(series.cuda, {.gpus = gpus}).empty())
            nearest = series.cuda;
    }
    throw bad_usage(fmt::format("CUDA {} {}", release.label(), why),
                    nearest ? fmt::format("use CUDA {}, which builds for all the GPUs, or leave that GPU out",
                                          nearest->label())
                            : "leave that GPU out: no release is known to build for all of them");
}

void warn_of_misfits(const std::vector<Release>& releases, const Machine& machine, const Reporter& reporter) {
    for (const auto& [product, version, digest] : releases) {
        const auto why = !machine.is_known()       ? ""
                         : product == cuda_product ? misfit(version, machine)
                         : product == "cudnn"      ? cudnn_misfit(version, machine)
                                                   : "";
        if (!why.empty()) reporter.warn(release_title(product, version) + ' ' + why);
    }
}

}  // namespace minictk::resolve
