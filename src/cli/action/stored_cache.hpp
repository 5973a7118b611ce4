#pragma once

#include "cli/action/inputs.hpp"

// The entry in GitHub's cache. Entries cannot be overwritten, so each key ends in a generation: a run
// restores the newest, and one that had to mend it saves the next.
namespace minictk::cli::action {

/// The stored key up to its generation.
std::string key_prefix(const std::string& cache_key, const Inputs& inputs);
/// The key to save under, given the newest that exists, if any does.
std::string next_key(const std::string& prefix, const std::string& newest);

/// Leaves only this call's components in the cache's folder, and returns whether all of them are there.
bool trim_to(const Outcome& outcome, const Settings& settings);

}  // namespace minictk::cli::action
