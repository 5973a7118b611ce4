#pragma once

#include "minictk/error.hpp"
#include "minictk/project.hpp"

namespace minictk::formats {

inline constexpr std::string_view project_file_name = "minictk.toml";

Project read_project(std::string_view bytes, const std::filesystem::path& file);
std::string write_project(const Project& project);
/// The text in quotes, as a value of TOML.
std::string toml_string(const std::string& text);

/// The text of a readable project's file with an item at the end of a list, or with the items of that text
/// taken out. Comments, order and line ends stay as they are.
std::string with_item(std::string text, const std::string& key, const std::string& item);
std::string without_item(std::string text, const std::string& key, const std::string& item);

/// A usage error that comes of this key's value, with the file and the line in front. Any other stays as it
/// is.
Error blame(const Project& project, const std::string& key, const Error& error);

/// Returns what `use` does, and blames the key for what it throws.
template <class Use>
auto using_key(const Project& project, const std::string& key, Use use) try {
    return use();
} catch (const Error& error) {
    throw blame(project, key, error);
}

}  // namespace minictk::formats
