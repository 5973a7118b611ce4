#include <algorithm>

#include "model/catalog/compatibility.hpp"
#include "resolve/fit.hpp"
#include "spec/releases.hpp"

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
    if (const auto bad = compatibility().miscompiles.find(release.label());
        bad != compatibility().miscompiles.end() && std::ranges::count(bad->second, gpu.capability) > 0)
        return GpuFit::miscompiled;
    // A release that is newer than the table may support GPUs that the table's last row does not list.
    return std::ranges::binary_search(gpus, gpu.capability) || release.first(2) > all.back().cuda
               ? GpuFit::fits
               : GpuFit::too_new;
}

std::string misfit(const Version& release, const Machine& machine) {
    for (const auto& gpu : machine.gpus) {
        const auto fit = gpu_fit(release, gpu);
        if (fit == GpuFit::miscompiled) return "is reported to compile wrong code for " + gpu.label();
        if (fit != GpuFit::fits) return "cannot build for " + gpu.label();
    }
    if (!machine.cuda || release.first(2) <= *machine.cuda) return {};
    if (machine.is_past_table)
        return "may need a newer driver: minictk knows only that this one supports CUDA " +
               machine.cuda->label();
    return machine.cuda->number(0) == 0
               ? "needs a newer driver"
               : "needs a newer driver than this one, which fully supports CUDA " + machine.cuda->label();
}

std::string product_misfit(const Release& release, const Version& cuda, Platform platform,
                           const Machine& machine) {
    const auto limits = compatibility().product_limits.find(release.product);
    if (limits == compatibility().product_limits.end()) return {};
    std::string why;
    for (const auto& [from, before, oldest_gpu, cuda_major, driver] : limits->second) {
        if (release.version < from || (before && release.version >= *before)) continue;
        for (const auto& gpu : machine.gpus) {
            if (gpu.capability < oldest_gpu && gpu_fit(cuda, gpu) != GpuFit::too_old)
                why = fmt::format("cannot run on {}: it needs {}", gpu.label(), Gpu{oldest_gpu}.number());
        }
        if (why.empty() && driver && !platform.is_windows() && cuda.number(0) == cuda_major && machine.cuda &&
            machine.cuda->number(0) >= cuda_major && *machine.cuda < spec::cuda_for_driver(*driver, platform))
            why = fmt::format("needs driver {} or later when built for CUDA {}", driver->label(), cuda_major);
    }
    return why;
}

Hint forward_compatibility(const Version& release) {
    return Hint(fmt::format("get the forward-compatibility package cuda-compat-{}-{} from NVIDIA's own apt "
                            "or dnf repository",
                            release.number(0), release.number(1))) |
           fmt::format("use CUDA {}, where the component cuda_compat provides that package for servers",
                       join(compatibility().forward_compatibility_in, " or "));
}

Hint forward_compatibility(const Version& release, Platform platform, const Machine& machine) {
    const bool applies = !platform.is_windows() && machine.cuda && *machine.cuda < release.first(2) &&
                         !machine.gpus.empty() &&
                         std::ranges::all_of(machine.gpus, spec::is_for_data_centres) &&
                         misfit(release, {.gpus = machine.gpus}).empty();
    return applies ? forward_compatibility(release) : Hint();
}

void require_buildable(const Version& release, const std::vector<Gpu>& gpus) {
    const auto why = misfit(release, {.gpus = gpus});
    if (why.empty()) return;
    // Suggests the oldest newer release that builds for the GPUs or, failing that, the newest older release.
    std::optional<Version> nearest;
    for (const auto& other : spec::pinned_versions(cuda_product, formats::builtin_pins())) {
        if ((!nearest || *nearest < release) && misfit(other, {.gpus = gpus}).empty()) nearest = other;
    }
    if (nearest && nearest->first(2) != release.first(2)) nearest = nearest->first(2);
    throw bad_usage(fmt::format("CUDA {} {}", release.label(), why),
                    nearest ? fmt::format("use CUDA {}, which builds for all the GPUs, or leave that GPU out",
                                          nearest->label())
                            : "leave that GPU out: no release is known to build for all of them");
}

void warn_of_misfits(const std::vector<Release>& releases, Platform platform, const Machine& machine,
                     const Reporter& reporter) {
    if (!machine.is_known()) return;
    const auto& cuda = releases.front().version;
    for (const auto& release : releases) {
        const bool is_cuda = release.product == cuda_product;
        const auto why = is_cuda ? misfit(cuda, machine) : product_misfit(release, cuda, platform, machine);
        const auto way_out = is_cuda ? forward_compatibility(cuda, platform, machine).text() : "";
        if (!why.empty())
            reporter.warn(release_title(release.product, release.version) + ' ' + why +
                          (way_out.empty() ? "" : "; " + way_out));
    }
}

Objection lacking_names(const spec::Spec& spec) {
    std::vector<std::pair<spec::Name, std::set<Version>>> names;
    for (const auto& component : spec.components) {
        const auto name = spec::try_name(component.text);
        if (name && name->product.empty() && name->skipped_on.empty())
            names.emplace_back(*name, name->file.empty() ? std::set<Version>() : spec::series_with({*name}));
    }
    return [names, known = spec::series_with({})](const Version& release) -> std::string {
        // A release that is not in the table is assumed to have the same files as the previous release.
        const auto after = known.upper_bound(release.first(2));
        const auto& series = after == known.begin() ? *after : *std::prev(after);
        for (const auto& [name, having] : names) {
            if (!spec::all_admit(name.cuda, release) || (!having.empty() && !having.contains(series)))
                return "has no " + name.text;
        }
        return {};
    };
}

}  // namespace minictk::resolve
