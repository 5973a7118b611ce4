#pragma once

#include <string>
#include <vector>

#include "minictk/event.hpp"
#include "minictk/options.hpp"

// The subcommands of cuda-python's fetch_ctk_redistrib.py. They know no groups, short names or dependencies,
// and read only the fields that they need. Scripts match on their errors, so the wording is fixed.
namespace minictk::script {

/// Exactly one of `metadata_path` and `metadata_url` names the manifest.
struct Lookup {
    std::string host_platform;
    std::string metadata_path;
    std::string metadata_url;
    Settings settings;
};

/// Returns the `components` that the manifest has, in order. A warning names each component that is skipped.
std::vector<std::string> filter_components(const Lookup& lookup, const std::string& cuda_version,
                                           const std::vector<std::string>& components,
                                           const Observer& observer = {});

/// A field of the component's archive, such as "sha256".
std::string component_field(const Lookup& lookup, const std::string& component, const std::string& field,
                            const Observer& observer = {});

/// Checks the manifest file against its built-in pin. If the check fails, throws if `is_public` is set, and
/// otherwise warns.
void verify_metadata(const std::string& metadata_path, const std::string& cuda_version, bool is_public,
                     const Observer& observer = {});

}  // namespace minictk::script
