#pragma once

#include <vector>

#include "toolkit/environment/activation.hpp"

// The files through which a step talks to GitHub's runner.
namespace minictk::cli::github {

using Values = std::vector<std::pair<std::string, std::string>>;

/// Returns `name=value` lines. Throws for a value with a line break, which could set other names.
std::string lines(const Values& values);

/// Appends to the file that the variable `file_variable`, such as GITHUB_OUTPUT, names.
void append(const Variables& environment, std::string_view file_variable, std::string_view text);

/// Returns the variables that the activation changes, with their final values. `PATH` is included only if
/// `with_path` is set.
Values variables(const environment::Activation& activation, const Variables& current, bool with_path);

/// Gives later steps of the job the toolkit's environment.
void export_toolkit(const environment::Activation& activation, const Variables& current);

}  // namespace minictk::cli::github
