#pragma once

#include "cli/invocation/command.hpp"

namespace minictk::cli::action {

/// Where the action keeps the cache between its restore and save steps, from the workspace. GitHub hashes
/// this string into each entry's identity, so it must be the same on every runner.
inline constexpr std::string_view cache_folder = ".minictk-action-cache";

/// The action's inputs, which action.yml passes as INPUT_CUDA_VERSION and so on, checked.
struct Inputs {
    explicit Inputs(const Call& call);

    Request request;
    Target target;
    Settings settings;
    bool restores = true;
    bool saves = true;
    bool stubs = false;
    std::string key_suffix;

    [[nodiscard]] bool uses_githubs_cache() const { return restores || saves; }
};

/// Turns Git Bash's /c/folder into c:/folder.
std::string from_git_bash(const std::string& path);

}  // namespace minictk::cli::action
