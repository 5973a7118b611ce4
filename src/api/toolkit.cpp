#include <algorithm>

#include "api/api.hpp"
#include "formats/sbom.hpp"
#include "sys/folder.hpp"
#include "text/text.hpp"

// The members of `Toolkit` that only read its receipt. The others have a file each.
namespace minictk {
namespace {

/// `path` as a receipt would spell it: below the prefix, with links resolved except in its last name.
std::string in_prefix(const sys::Path& path, const sys::Path& root) {
    const auto resolved = sys::real_path(path.has_parent_path() ? path.parent_path() : ".") / path.filename();
    const auto text = sys::text(resolved.lexically_relative(root));
    return sys::on_windows ? replace_all(text, "\\", "/") : text;
}

}  // namespace

Toolkit::Toolkit(Target target, Settings settings, Observer observer)
    : target_(std::move(target)), settings_(std::move(settings)), observer_(std::move(observer)) {
    target_.prefix = sys::real_path(target_.prefix);
}

Listing Toolkit::list() const {
    const auto receipt = ops::peek_receipt(prefix(), Reporter(observer_));
    Listing listing{.version = receipt.cuda.label(), .host_platform = std::string(receipt.platform.name)};
    for (const auto& [artifact, exclude, files] : receipt.components) {
        auto& component = listing.components.emplace_back(ops::describe(artifact));
        component.status = Component::Status::kept;
        component.exclude = exclude;
        component.files = files.size();
        for (const auto& file : files) component.installed_size += file.entry.size;
    }
    return listing;
}

Ownership Toolkit::owner(const std::filesystem::path& file) const {
    const auto receipt = ops::peek_receipt(prefix(), Reporter(observer_));
    for (const auto& candidate : {file, prefix() / file}) {
        Ownership found{.path = in_prefix(candidate, prefix())};
        const auto is_it = [&](const PlacedEntry& placed) { return placed.entry.path.str() == found.path; };
        for (const auto& [artifact, exclude, files] : receipt.components) {
            if (std::any_of(files.begin(), files.end(), is_it)) found.owners.push_back(artifact.label());
        }
        for (const auto& entry : receipt.generated) {
            if (entry.path.str() != found.path) continue;
            // A second path for a component's file counts as the component's.
            const auto is_original = [&](const PlacedEntry& placed) {
                return entry.is_link() ? entry.target.ends_with("../" + placed.entry.path.str())
                                       : entry.same_content(placed.entry) && !entry.path.parent().empty();
            };
            for (const auto& [artifact, exclude, files] : receipt.components) {
                if (std::any_of(files.begin(), files.end(), is_original))
                    found.owners.push_back(artifact.label());
            }
            if (found.owners.empty()) found.owners.emplace_back("minictk");
        }
        if (!found.owners.empty()) return found;
    }
    throw Error(ErrorKind::failure,
                fmt::format("no component in {} brought a file {}", sys::text(prefix()), sys::text(file)),
                "name a file, not a folder, by its path from the prefix or from here");
}

std::string Toolkit::sbom() const {
    return formats::write_sbom(ops::peek_receipt(prefix(), Reporter(observer_)));
}

}  // namespace minictk
