#pragma once

#include "base/json/json.hpp"
#include "model/entry.hpp"
#include "model/selection.hpp"

// The records that receipts, lock files and pack indexes share. docs/reference/formats.md describes them.
namespace minictk::formats {

Json write_release(const Release& release);
Release read_release(const JsonView& json);

/// Writes every field except the artifact's release, which a lock file states once for many artifacts.
Json write_artifact(const Artifact& artifact);
Artifact read_artifact(const JsonView& json, Release release);
/// Reads `relative_path`, `sha256` and `size`, which have the same keys in NVIDIA's manifests.
void read_archive_fields(const JsonView& json, Artifact& artifact);

Json write_entry(const Entry& entry);
Entry read_entry(const JsonView& json);

Platform read_platform(const JsonView& json);
/// Adds the key `idle_targets` to a receipt or lock file, unless there are no such targets.
Json with_idle_targets(Json json, const std::vector<Platform>& targets);
std::vector<Platform> read_idle_targets(const JsonView& json);

}  // namespace minictk::formats
