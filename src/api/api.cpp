#include "api/api.hpp"

#include <algorithm>

#include "prefix/prefix.hpp"
#include "text/text.hpp"

namespace minictk::ops {

Component describe(const Artifact& artifact) {
    return {.product = artifact.release.product,
            .name = artifact.name,
            .version = artifact.version,
            .sha256 = artifact.sha256.hex(),
            .size = artifact.size,
            .title = artifact.title,
            .license = artifact.license,
            .release = artifact.release.version.label(),
            .manifest_sha256 = artifact.release.manifest.hex(),
            .relative_path = artifact.path.str(),
            .variant = artifact.variant,
            .cuda_major = artifact.cuda_major,
            .needs = artifact.needs,
            .contents_sha256 = artifact.contents ? artifact.contents->hex() : "",
            .parts = artifact.parts,
            .target_platform = std::string(component_id(artifact).second),
            .file_set = std::string(name_of(artifact.file_set))};
}

Listing describe(const Selection& selection) {
    Listing listing{.version = selection.releases.front().version.label(),
                    .host_platform = std::string(selection.platform.name)};
    for (const auto& artifact : selection.artifacts) listing.components.push_back(describe(artifact));
    return listing;
}

std::vector<Artifact> distinct_archives(const Selections& selections) {
    std::map<std::tuple<std::string, RelativePath, Digest>, Artifact> distinct;
    for (const auto& selection : selections) {
        for (const auto& artifact : selection.artifacts) {
            auto& first =
                distinct.try_emplace({artifact.release.product, artifact.path, artifact.sha256}, artifact)
                    .first->second;
            if (artifact.optional_for.empty()) first.optional_for.clear();
        }
    }
    std::vector<Artifact> artifacts;
    for (const auto& [key, artifact] : distinct) artifacts.push_back(artifact);
    std::stable_sort(artifacts.begin(), artifacts.end(),
                     [](const auto& a, const auto& b) { return a.size > b.size; });
    return artifacts;
}

Receipt require_receipt(const sys::Path& root) {
    if (auto receipt = prefix::read_receipt(root)) return std::move(*receipt);
    throw Error(ErrorKind::failure,
                fmt::format("{} {}", sys::text(root),
                            sys::status(root).exists() ? "has no minictk receipt" : "does not exist"),
                "name a toolkit with --prefix, or make one with `minictk install`");
}

Receipt peek_receipt(const sys::Path& root, const Reporter& reporter) {
    prefix::warn_if_unfinished(root, reporter);
    return require_receipt(root);
}

const sys::Path& require_state_folder(const sys::Path& root) {
    if (!sys::status(root / state_folder).exists()) require_receipt(root);
    return root;
}

std::vector<std::string> dependents(const InstalledComponents& components, const ComponentId& id) {
    std::vector<std::string> labels;
    for (const auto& [artifact, exclude, files] : components) {
        if (component_id(artifact).second == id.second && is_among(id.first, artifact.needs))
            labels.push_back(artifact.label());
    }
    return labels;
}

}  // namespace minictk::ops
