#include "toolkit/doctor/doctor.hpp"

#include <algorithm>

#include "base/sys/folder.hpp"
#include "detect/probe.hpp"
#include "model/catalog/catalog.hpp"
#include "model/catalog/compatibility.hpp"
#include "resolve/fit.hpp"
#include "spec/releases.hpp"

namespace minictk::doctor {
namespace {

using State = Finding::State;

Finding check_driver(const Receipt& receipt, const Machine& driver) {
    if (!driver.failure.empty()) {
        const bool is_mismatch = !detect::line_with(driver.failure, "version mismatch").empty();
        return {.check = "driver",
                .state = State::problem,
                .text = "the driver is installed but does not work: " + driver.failure,
                .remedies = is_mismatch ? "it was upgraded while it was loaded: reboot"
                                        : "check that its kernel module is loaded, or install it again; "
                                          "building needs no driver"};
    }
    if (!driver.cuda) {
        return {.check = "driver",
                .state = State::skipped,
                .text = "no NVIDIA driver was found; it is needed to run programs, not to build them"};
    }
    if (driver.lacks_libcuda) {
        return {.check = "driver",
                .state = State::warning,
                .text = fmt::format("the driver would support CUDA {}, but its libcuda.so.1 is missing, so "
                                    "no program can use the GPU",
                                    driver.cuda->label()),
                .remedies =
                    "install the driver's compute libraries; in a container, put compute in "
                    "NVIDIA_DRIVER_CAPABILITIES"};
    }
    const auto& supported = *driver.cuda;
    const auto& cuda = receipt.cuda;
    const auto versions = fmt::format("it supports CUDA {}, and this is {}", supported.label(), cuda.label());
    const auto forward = resolve::forward_compatibility(cuda, receipt.platform, driver);
    if (supported.number(0) < cuda.number(0)) {
        return {.check = "driver",
                .state = State::problem,
                .text = "the driver is too old: " + versions,
                .remedies = Hint("upgrade the driver") |
                            fmt::format("install CUDA {}.x", supported.number(0)) | forward};
    }
    if (supported.number(0) == cuda.number(0) && supported.number(1) < cuda.number(1)) {
        return {.check = "driver",
                .state = State::warning,
                .text = "the driver runs this toolkit's compiled kernels but not its PTX: " + versions,
                .remedies = Hint("build for the GPU's own architecture (nvcc -arch=native)") |
                            "upgrade the driver" | ("install CUDA " + supported.label()) | forward};
    }
    return {.check = "driver", .text = fmt::format("the driver supports CUDA {}", supported.label())};
}

Hint way_to_fit(const Machine& machine) {
    std::string newest;
    for (const auto& series : compatibility().series) {
        if (resolve::misfit(series.cuda, machine).empty()) newest = series.cuda.label();
    }
    if (newest.empty()) return hint::run("{} says why no release fits this machine", "versions");
    return fmt::format("use CUDA {}, the newest that fits this machine, which the version 'auto' selects",
                       newest);
}

}  // namespace

std::vector<Finding> check_machine(const Receipt& receipt, const Machine& machine) {
    std::vector findings{check_driver(receipt, machine)};
    std::set<std::uint64_t> seen;
    for (const auto& gpu : machine.gpus) {
        const auto fit = resolve::gpu_fit(receipt.cuda, gpu);
        if (fit == resolve::GpuFit::fits || !seen.insert(gpu.capability).second) continue;
        const bool is_too_new = fit == resolve::GpuFit::too_new;
        findings.push_back(
            {.check = "gpu",
             .state = is_too_new ? State::warning : State::problem,
             .text = fmt::format("CUDA {} {}{}", receipt.cuda.label(),
                                 resolve::misfit(receipt.cuda, {.gpus = {gpu}}),
                                 is_too_new ? "; only code for an older GPU may run on it" : ""),
             .remedies = way_to_fit(machine)});
    }
    for (const auto& component : receipt.components) {
        const auto& release = component.artifact.release;
        const auto misfit_of = [&](const Version& version) {
            return resolve::product_misfit({release.product, version, {}}, receipt.cuda, receipt.platform,
                                           machine);
        };
        if (misfit_of(release.version).empty() || findings.back().check == release.product) continue;
        Hint way_out = "upgrade the driver or the GPU";
        for (const auto& other : spec::pinned_versions(release.product, formats::builtin_pins())) {
            if (misfit_of(other).empty())
                way_out = hint::run("install the newest release that fits with {}",
                                    "add --with " + release.product + '=' + other.label());
        }
        findings.push_back(
            {.check = release.product,
             .state = State::problem,
             .text = release_title(release.product, release.version) + ' ' + misfit_of(release.version),
             .remedies = way_out});
    }
    return findings;
}

}  // namespace minictk::doctor
