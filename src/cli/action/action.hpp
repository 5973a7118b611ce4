#pragma once

#include "cli/invocation/options.hpp"

namespace minictk::cli::action {

/// The folder, relative to the workspace, in which the action keeps the cache between its restore and save
/// steps. GitHub hashes this string into each entry's identity, so it must be the same on every runner.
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

// The action's entry in GitHub's cache. Entries cannot be overwritten, so each key ends in a generation
// number. A run restores the newest generation, and a run that had to repair the entry saves the next.

/// Returns the entry's key without its generation number.
std::string key_prefix(const std::string& cache_key, const Inputs& inputs);
/// Returns the key of the next generation. `newest` is the newest existing key, or empty if there is none.
std::string next_key(const std::string& prefix, const std::string& newest);

/// Removes all components but `artifacts` from the cache's folder. Returns true if the folder has all of
/// them.
bool trim_to(const std::vector<Artifact>& artifacts, const Settings& settings);

}  // namespace minictk::cli::action
