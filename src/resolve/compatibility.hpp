#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/catalog/catalog.hpp"

// Checks and combines the components of a toolkit, which may come from several releases of CUDA.
namespace minictk::resolve {

/// Whether an installed component satisfies a dependency. A component with only its runtime files has no
/// headers, so it does not satisfy a build.
bool serves(const Artifact& installed, FileSet purpose);

/// Returns `added`, adjusted so that installing it removes nothing from `installed`. An optional component or
/// a part that is already installed is dropped, and a new part is merged with the installed parts of its
/// archive.
std::vector<Artifact> additions_to(const std::vector<Artifact>& installed, std::vector<Artifact> added);

/// Returns the ids of the required artifacts, and of the optional artifacts that they bring in, directly or
/// indirectly.
std::set<ComponentId> still_needed(const std::vector<Artifact>& artifacts);

/// Returns the artifacts that a running program uses, limited to their runtime files.
std::vector<Artifact> for_running(std::vector<Artifact> artifacts);

/// Returns the artifacts that a prefix has after `added` is installed on top of `installed`.
std::vector<Artifact> after_adding(const std::vector<Artifact>& installed,
                                   const std::vector<Artifact>& added);

/// Returns the release of the toolkit's nvcc, or else of its cudart, or else `otherwise`.
Version toolkit_version(const std::vector<Artifact>& toolkit, const Version& otherwise);

/// Throws if one of the artifacts is another product's build for a CUDA major other than `cuda`'s.
void require_products_fit(const std::vector<Artifact>& artifacts, const Version& cuda);

/// Whether the artifact belongs to CUDA's compiler, runtime or libraries, which must all have the same major
/// version. Tools such as the sanitizer may differ.
bool must_match_major(const Artifact& artifact);

/// Returns a warning if the components that must share a major version do not.
std::optional<std::string> mixed_majors(const std::vector<Artifact>& toolkit);

}  // namespace minictk::resolve
