#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/selection.hpp"

// Judging a toolkit whose components may come from several releases of CUDA.
namespace minictk::choose {

/// What a prefix with `installed` holds once `added` has been added.
std::vector<Artifact> after_adding(const std::vector<Artifact>& installed,
                                   const std::vector<Artifact>& added);

/// The release that the toolkit's nvcc came from, else its cudart, else `otherwise`.
Version toolkit_version(const std::vector<Artifact>& toolkit, const Version& otherwise);

/// Throws if one of the artifacts is another product's build for a CUDA major other than `cuda`'s.
void require_products_fit(const std::vector<Artifact>& artifacts, const Version& cuda);

/// Whether the artifact is part of CUDA's compiler, runtime or libraries, which must all be of one major.
/// Tools such as the sanitizer need not be.
bool must_match_major(const Artifact& artifact);

/// A warning, if the toolkit has such parts of different majors.
std::optional<std::string> mixed_majors(const std::vector<Artifact>& toolkit);

}  // namespace minictk::choose
