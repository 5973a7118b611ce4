#include "resolve/components.hpp"

#include <algorithm>

#include "base/sha256.hpp"
#include "base/text/text.hpp"

namespace minictk::resolve {

std::string cache_key(const Selection& selection, bool from_lock) {
    std::vector<std::string> names;
    for (const auto& artifact : selection.artifacts) {
        auto name = artifact.label();
        if (artifact.release.product != cuda_product) name += fmt::format(":cuda{}", artifact.cuda_major);
        if (artifact.file_set != FileSet::all) name += fmt::format(":{}", name_of(artifact.file_set));
        if (artifact.file_set != FileSet::all &&
            !(artifact.named_files.empty() && artifact.extra_files.empty()))
            name += fmt::format(":{}:{}", join(artifact.named_files, "+"), join(artifact.extra_files, "+"));
        if (from_lock) name += ':' + artifact.sha256.hex();
        if (artifact.contents) name += ':' + artifact.contents->hex();
        names.push_back(std::move(name));
    }
    std::ranges::sort(names);

    std::vector<std::string> manifests;
    for (const auto& release : selection.releases) manifests.push_back(release.manifest.hex());
    return fmt::format("mini-ctk-{}-{}-{}-m{}", selection.releases.at(0).version.label(),
                       selection.platform.name, hash::sha256(join(names, ",")).hex(),
                       manifests.size() == 1 ? manifests[0] : hash::sha256(join(manifests, ",")).hex());
}

}  // namespace minictk::resolve
