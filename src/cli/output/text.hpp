#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json/json.hpp"
#include "model/selection.hpp"
#include "toolkit/environment/activation.hpp"

// Text for a terminal, a table or a shell.
namespace minictk::cli {

/// Returns `text` as one line. Anything that a terminal or a CI runner would treat as a command is escaped.
std::string printable(std::string_view text);

/// Returns the rows with their columns lined up, and each cell passed through `printable`.
std::string table(const std::vector<std::vector<std::string>>& rows);

// How the commands show a component.

/// The fields of an archive that `components` and `list` both print.
Json archive_fields(Artifact artifact);

/// Returns the artifact's label for a table, with a remark if only some of its files are installed.
std::string label_of(const Artifact& artifact);

/// Quotes `text` as one word for `sh`, `fish` or `powershell`.
std::string quote(std::string text, std::string_view shell);

/// Returns code that applies the activation in `sh`, `fish` or `powershell`.
std::string shell_script(const environment::Activation& activation, std::string_view shell);

/// Returns a Tcl modulefile for Environment Modules and Lmod. Both keep their own record for unloading it.
std::string modulefile(const environment::Activation& activation, const std::string& title);

/// Returns code that undoes the last `shell_script` that the shell ran, if it ran any.
std::string unset_script(std::string_view shell);

}  // namespace minictk::cli
