#pragma once

#include <optional>

#include "base/sys/path.hpp"
#include "minictk/options.hpp"

namespace minictk::environment {

/// A change to one variable.
struct Edit {
    std::string name;
    std::optional<std::string> value = {};  ///< replaces the variable, before anything is added
    /// Folders, or flags, to put before and after what the variable holds.
    std::vector<std::string> front = {};
    std::vector<std::string> back = {};

    /// A variable whose name ends in PATH lists folders. Any other variable that an edit adds to holds flags,
    /// and gets only one item.
    [[nodiscard]] bool is_search_path() const { return name.ends_with("PATH"); }
    [[nodiscard]] std::string_view separator() const;
    [[nodiscard]] std::vector<std::string> added() const;
};

/// The variables that record an activation, so that the next activation, or `env --unset`, can undo it.
/// `edits` lists the names of the edited variables. The other three are prefixes for such a name, as in
/// MINICTK_ADDED_PATH. cli/output/shell.cpp has the same logic for each shell.
namespace record {
inline const std::string edits = "MINICTK_EDITS";
inline const std::string added = "MINICTK_ADDED_";  ///< what was added to the variable
inline const std::string set = "MINICTK_SET_";      ///< the value that it was set to
inline const std::string old = "MINICTK_OLD_";      ///< "=" and its value before that, if it had one
}  // namespace record

/// The changes to the environment that make programs find a toolkit. `run`, `env`, `doctor`, the action and
/// the CMake module only render it.
struct Activation {
    std::vector<Edit> edits;
    /// The folders that the edits point into: the toolkit, its runtimes, and a merged tree.
    std::vector<sys::Path> toolkits = {};

    /// Returns the edit for the named variable, and adds an empty edit first if there is none.
    Edit& operator[](const std::string& name);
    /// The value for `record::edits`.
    [[nodiscard]] std::string names() const;
    /// Returns the variables with the previous activation undone and this activation applied. No search path
    /// gets an empty element, which would mean the working folder.
    [[nodiscard]] Variables applied_to(Variables variables) const;
};

/// Undoes the activation that the variables record. A variable that the user has set since keeps its value.
Variables deactivated(Variables variables);

}  // namespace minictk::environment
