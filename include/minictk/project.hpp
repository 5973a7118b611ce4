#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "minictk/event.hpp"
#include "minictk/options.hpp"

// Toolkits that are made when they are first needed: a project's, and those that the cache keeps.
namespace minictk {

/// What a `minictk.toml` says. To install it, name its file in `Request::project`.
struct Project {
    std::filesystem::path file;
    Request request;  ///< only `version`, `components`, `with`, `target_platforms` and `files`
    std::vector<std::string> platforms;
    std::vector<std::string> exclude;
    std::vector<std::string> mirrors;               ///< as written; a folder's path starts at the file
    std::filesystem::path prefix = "cuda_toolkit";  ///< from the file's folder
    /// For errors: the line in the file of each key, and of each word of its value, as "KEY WORD".
    std::map<std::string, unsigned> lines = {};
    std::filesystem::path pins = {};  ///< as written; it starts at the file's folder
    bool library_path = true;
    Variables variables = {};  ///< the table `env`
    bool shared = false;       ///< the toolkit lies in the cache; `intent_of` says where

    /// Of a project that is not shared. Throws if `prefix` does not lie inside the project.
    [[nodiscard]] std::filesystem::path toolkit_folder() const;
    [[nodiscard]] std::filesystem::path lock_file() const { return file.parent_path() / "minictk.lock"; }
};

/// The nearest `minictk.toml` in `folder` or above. One that belongs to another user than this one or root is
/// not read, and ends the search with a warning.
std::optional<Project> find_project(const std::filesystem::path& folder, const Observer& observer = {});

/// Throws if a version, name or prefix is wrong, as far as that shows without asking a source.
void check_project(const Project& project, const Settings& settings = {});

/// Checks the project, and writes its file. The version "auto" and `Request::for_path` are written as what
/// they mean here.
void write_project(const Project& project, const Settings& settings = {}, const Observer& observer = {});

/// As `install` in replace mode, but if the prefix's receipt matches the request, and no program is missing,
/// it looks no further.
void ensure_installed(const Request& request, const Target& target, const Settings& settings = {},
                      const Observer& observer = {});

/// How the project's toolkit or its lock file is out of step with its file; empty if neither is. It changes
/// nothing.
std::string difference_from_project(const Project& project, const Settings& settings = {});

struct SharedToolkit {
    std::filesystem::path prefix;
    /// The toolkit is not pruned while this lives, nor on Linux while a program that was started meanwhile
    /// runs.
    std::shared_ptr<void> use;
};

/// As `ensure_installed`, for `Request::project`. While `use` lives, other such calls throw rather than
/// change the toolkit's components.
SharedToolkit project_toolkit(const Request& request, const Target& target, const Settings& settings,
                              const Observer& observer = {});

/// A toolkit in the cache's folder, made if this is its first use or it is damaged. It lacks what the Python
/// environment of `Request::for_path` can lend; see `EnvironmentOptions`.
SharedToolkit shared_toolkit(const Request& request, const Settings& settings, const Observer& observer = {});

}  // namespace minictk
