#include "resolve/components.hpp"

#include <tuple>

#include "base/text/text.hpp"
#include "model/catalog/catalog.hpp"

namespace minictk::resolve {
namespace {

/// Returns the CUDA version that a build is for, from its variant, or else its file's name, or else its
/// release's label.
std::optional<Version> built_for(const Artifact& build) {
    if (!build.variant.empty()) return cuda_named_in(build.variant);
    if (build.release.product == cuda_product) return std::nullopt;
    const auto named = cuda_named_in(build.path.name());
    return named ? named : cuda_named_in(build.release.version.label());
}

/// Returns true if the release came out before that CUDA major. For a build that names no CUDA version, the
/// date is the only evidence of whether it is compatible.
bool predates(const formats::Manifest& manifest, std::uint64_t major) {
    const auto product = catalog().products.find(manifest.release().product);
    const auto first_day = catalog().cuda_majors.find(major);
    const auto day = manifest.release_date();
    return product != catalog().products.end() && !product->second.needs.empty() &&
           first_day != catalog().cuda_majors.end() && !day.empty() && day < first_day->second;
}

}  // namespace

NoBuild::NoBuild(const formats::Manifest& manifest, Platform platform)
    : NoBuild(
          manifest,
          fmt::format("{} has no build for {}",
                      release_title(manifest.release().product, manifest.release().version), platform.name),
          fmt::format("it is built for {}; choose another release or platform",
                      join(manifest.platforms(), ", "))) {}

std::optional<Version> cuda_named_in(std::string_view text) {
    const auto at = text.rfind("cuda");
    if (at == std::string_view::npos) return std::nullopt;
    text.remove_prefix(at + 4);
    return Version::parse(text.substr(0, text.find_first_not_of("0123456789.")));
}

Artifact pick_build(const formats::Manifest& manifest, const std::string& component, Platform platform,
                    const Version& cuda) {
    const auto major = cuda.number(0);
    std::optional<Artifact> best;
    std::tuple<bool, bool, std::int64_t> best_rank;
    std::vector<std::string> others;
    for (const auto& build : manifest.builds(component, platform)) {
        const auto its_cuda = built_for(build);
        if (its_cuda ? its_cuda->number(0) != major : !build.variant.empty() || predates(manifest, major)) {
            if (its_cuda) others.push_back(its_cuda->label());
            continue;
        }
        // In order of importance, prefer a build with a declared variant, a build whose CUDA minor is not
        // newer than the toolkit's, and the nearest minor.
        const auto behind = static_cast<std::int64_t>(cuda.number(1) - (its_cuda ? its_cuda->number(1) : 0));
        const std::tuple rank(!build.variant.empty(), behind >= 0, behind >= 0 ? -behind : behind);
        if (!best || rank > best_rank) std::tie(best, best_rank) = std::tie(build, rank);
    }

    const auto& release = manifest.release();
    if (!best) {
        throw NoBuild(
            manifest,
            fmt::format("{} {} has no build for CUDA {} on {}: {}", component, release.version.label(), major,
                        platform.name,
                        others.empty() ? "it came out before that CUDA"
                                       : "it is built for CUDA " + join(others, ", ")),
            hint::run("choose another release; {} lists them", "versions --product " + release.product));
    }
    if (release.product != cuda_product) best->cuda_major = major;
    return *best;
}

}  // namespace minictk::resolve
