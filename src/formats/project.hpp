#pragma once

#include <string>
#include <string_view>

#include "minictk/project.hpp"

namespace minictk::formats {

inline constexpr std::string_view project_file_name = "minictk.toml";

/// `origin` names the file in errors.
Project read_project(std::string_view bytes, const std::string& origin);
std::string write_project(const Project& project);

}  // namespace minictk::formats
