#pragma once

#include <string>
#include <string_view>

namespace minictk::cli::action {

/// A message as a workflow's author needs it: with the action's inputs in place of flags, and without the
/// advice that takes a flag for which there is no input. Commands, which stand in backquotes, stay as they
/// are.
std::string in_terms_of_inputs(std::string_view message);

}  // namespace minictk::cli::action
