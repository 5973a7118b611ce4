#include "base/text/text.hpp"
#include "cli/output/text.hpp"
#include "model/formats/records.hpp"

namespace minictk::cli {

Json archive_fields(Artifact artifact) {
    artifact.named_files = artifact.extra_files = artifact.optional_for = {};
    artifact.pack.reset();
    return formats::write_artifact(artifact);
}

std::string label_of(const Artifact& artifact) {
    auto only = artifact.parts;
    if (artifact.file_set != FileSet::all)
        only.push_back(fmt::format("{} files", name_of(artifact.file_set)));
    return artifact.label() + (only.empty() ? "" : fmt::format(" (only {})", join(only, ", ")));
}

}  // namespace minictk::cli
