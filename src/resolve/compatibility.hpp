#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/catalog/catalog.hpp"

// Judging a toolkit whose components may come from several releases of CUDA.
namespace minictk::resolve {

/// Whether an installed component will do as a dependency: one with no headers does not for a build.
bool serves(const Artifact& installed, FileSet purpose);

/// `added`, changed so that it takes nothing away from `installed`: an optional component or a part that is
/// already there is dropped, and a new part joins those that are.
std::vector<Artifact> additions_to(const std::vector<Artifact>& installed, std::vector<Artifact> added);

/// The ids of the artifacts that are required, and of the optional ones that those bring along.
std::set<ComponentId> still_needed(const std::vector<Artifact>& artifacts);

/// The artifacts that a running program uses, with only the files for that.
std::vector<Artifact> for_running(std::vector<Artifact> artifacts);

/// What a prefix with `installed` holds once `added` has been added.
std::vector<Artifact> after_adding(const std::vector<Artifact>& installed,
                                   const std::vector<Artifact>& added);

/// The release that the toolkit's nvcc came from, else its cudart, else `otherwise`.
Version toolkit_version(const std::vector<Artifact>& toolkit, const Version& otherwise);

/// Throws if one of the artifacts is another product's build for a CUDA major other than `cuda`'s.
void require_products_fit(const std::vector<Artifact>& artifacts, const Version& cuda);

/// Whether the artifact belongs to CUDA's compiler, runtime or libraries, which must all be of one major.
/// Tools such as the sanitizer need not be.
bool must_match_major(const Artifact& artifact);

/// A warning, if the toolkit has such components of different majors.
std::optional<std::string> mixed_majors(const std::vector<Artifact>& toolkit);

}  // namespace minictk::resolve
