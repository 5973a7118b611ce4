#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json/json.hpp"
#include "model/selection.hpp"
#include "toolkit/environment/activation.hpp"

// Text for a terminal, a table or a shell.
namespace minictk::cli {

/// `text` as one line, with all that a terminal or a CI runner would take for a command escaped.
std::string printable(std::string_view text);

/// Rows with their columns lined up, each cell printable.
std::string table(const std::vector<std::vector<std::string>>& rows);

// How the commands show a component.

/// The fields of an archive that `components` and `list` both print.
Json archive_fields(Artifact artifact);

/// The artifact's label, for a table: it also says if only some of the files are installed.
std::string label_of(const Artifact& artifact);

/// `text` as one word of `sh`, `fish` or `powershell`.
std::string quote(std::string text, std::string_view shell);

/// Code that makes the changes in `sh`, `fish` or `powershell`.
std::string shell_script(const environment::Activation& activation, std::string_view shell);

/// A file in Tcl that Environment Modules and Lmod load. They keep their own record for unloading it.
std::string modulefile(const environment::Activation& activation, const std::string& title);

/// Code that takes back the changes of the last such script, if there was one.
std::string unset_script(std::string_view shell);

}  // namespace minictk::cli
