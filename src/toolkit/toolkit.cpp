#include <algorithm>

#include "install/prefix/prefix.hpp"
#include "model/catalog/catalog.hpp"
#include "model/formats/documents.hpp"
#include "toolkit/api.hpp"

// The members of `Toolkit` that only read its receipt.
namespace minictk {
namespace {

/// `path` as a receipt would spell it: below the prefix, with links resolved except in its last name.
std::string in_prefix(const sys::Path& path, const sys::Path& root) {
    const auto resolved = sys::real_path(path.has_parent_path() ? path.parent_path() : ".") / path.filename();
    const auto text = sys::text(resolved.lexically_relative(root));
    return sys::on_windows ? replace_all(text, "\\", "/") : text;
}

}  // namespace

Component api::describe(const Artifact& artifact) {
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

Listing api::describe(const Selection& selection) {
    Listing listing{.version = selection.releases.front().version.label(),
                    .host_platform = std::string(selection.platform.name)};
    for (const auto& artifact : selection.artifacts) listing.components.push_back(describe(artifact));
    return listing;
}

Toolkit::Toolkit(Target target, Settings settings, Observer observer)
    : target_(std::move(target)), settings_(std::move(settings)), observer_(std::move(observer)) {
    target_.prefix = sys::real_path(target_.prefix);
}

Listing Toolkit::list() const {
    const auto receipt = prefix::peek_receipt(prefix(), Reporter(observer_));
    Listing listing{.version = receipt.cuda.label(), .host_platform = std::string(receipt.platform.name)};
    for (const auto& [artifact, exclude, files] : receipt.components) {
        auto& component = listing.components.emplace_back(api::describe(artifact));
        component.status = Component::Status::kept;
        component.exclude = exclude;
        component.files = files.size();
        for (const auto& file : files) component.installed_size += file.entry.size;
    }
    return listing;
}

Ownership Toolkit::owner(const std::filesystem::path& file) const {
    const auto receipt = prefix::peek_receipt(prefix(), Reporter(observer_));
    for (const auto& candidate : {file, prefix() / file}) {
        Ownership found{.path = in_prefix(candidate, prefix())};
        const auto add_owners = [&](const auto& is_it) {
            for (const auto& [artifact, exclude, files] : receipt.components) {
                if (std::ranges::any_of(files, is_it)) found.owners.push_back(artifact.label());
            }
        };
        add_owners([&](const PlacedEntry& placed) { return placed.entry.path.str() == found.path; });
        for (const auto& entry : receipt.generated) {
            if (entry.path.str() != found.path) continue;
            // A second path for a component's file counts as the component's.
            add_owners([&](const PlacedEntry& placed) {
                return entry.is_link() ? entry.target.ends_with("../" + placed.entry.path.str())
                                       : entry.same_content(placed.entry) && !entry.path.parent().empty();
            });
            if (found.owners.empty()) found.owners.emplace_back("minictk");
        }
        if (!found.owners.empty()) return found;
    }
    throw failed(fmt::format("no component in {} brought a file {}", sys::text(prefix()), sys::text(file)),
                 "name a file, not a folder, by its path from the prefix or from here");
}

std::string Toolkit::sbom() const {
    return formats::write_sbom(prefix::peek_receipt(prefix(), Reporter(observer_)));
}

}  // namespace minictk
