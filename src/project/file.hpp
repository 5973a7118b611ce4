#pragma once

#include "minictk/error.hpp"
#include "minictk/project.hpp"

namespace minictk::formats {

inline constexpr std::string_view project_file_name = "minictk.toml";

/// Each key of that file, and what it means. The manual's reference is made from this.
inline const std::map<std::string, std::string> project_keys{
    {"cuda", "As `VERSION`, in quotes; not `auto`. Required"},
    {"components", "As `--components`"},
    {"env", "A last table of variables for `run`, `env` and `doctor`"},
    {"exclude", "As `--exclude`"},
    {"files", "As `--files`"},
    {"library-path", "`false` is `--no-library-path`"},
    {"mirrors", "As `--mirror`; a folder's path starts at the file"},
    {"pins", "As `--pins`; its path starts at the file"},
    {"platforms", "The host platforms to lock (default: each machine adds its own)"},
    {"prefix", "As `--prefix`, inside the project, with no `~` or variable"},
    {"shared", "`true` keeps the toolkit in the cache, in place of a prefix"},
    {"target-platforms", "As `--target-platform`"},
    {"with", "As `--with`"}};

Project read_project(std::string_view bytes, const std::filesystem::path& file);
std::string write_project(const Project& project);
/// The text in quotes, as a value of TOML.
std::string toml_string(const std::string& text);

/// These return the text of a valid project file with `item` added to the end of the list at `key`, or with
/// every copy of `item` taken out of that list. Comments, order and line ends stay as they are.
std::string with_item(std::string text, const std::string& key, const std::string& item);
std::string without_item(std::string text, const std::string& key, const std::string& item);

/// Puts the file and the line in front of a usage error that the key's value caused. Any other error is
/// returned unchanged.
Error blame(const Project& project, const std::string& key, const Error& error);

/// Returns the result of `use`, and blames the key for what it throws.
template <class Use>
auto using_key(const Project& project, const std::string& key, Use use) try {
    return use();
} catch (const Error& error) {
    throw blame(project, key, error);
}

}  // namespace minictk::formats
