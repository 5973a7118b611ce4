#pragma once

#include "cli/invocation/options.hpp"

namespace minictk::cli::action {

/// Where the action keeps the cache between its restore and save steps, from the workspace. GitHub hashes
/// this string into each entry's identity, so it must be the same on every runner.
inline constexpr std::string_view cache_folder = ".minictk-action-cache";

/// The job that the action's inputs describe. action.yml passes them as INPUT_CUDA_VERSION and so on.
struct Inputs {
    explicit Inputs(const Call& call);

    std::optional<CommandJob> job;
    sys::Path link;  ///< `cuda-path`, if that is a link which the toolkit is to replace
    bool restores = true;
    bool saves = true;
    bool stubs = false;
    std::string key_suffix;

    [[nodiscard]] bool uses_githubs_cache() const { return restores || saves; }
};

/// Turns Git Bash's /c/folder into c:/folder.
std::string from_git_bash(const std::string& path);

// The entry in GitHub's cache. Entries cannot be overwritten, so each key ends in a generation: a run
// restores the newest, and one that had to mend it saves the next.

/// The stored key up to its generation.
std::string key_prefix(const std::string& cache_key, const Inputs& inputs);
/// The key to save under, given the newest that exists, if any does.
std::string next_key(const std::string& prefix, const std::string& newest);

/// Leaves only this call's components in the cache's folder, and returns whether all of them are there.
bool trim_to(const std::vector<Artifact>& artifacts, const Settings& settings);

}  // namespace minictk::cli::action
