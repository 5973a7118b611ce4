#pragma once

#include "cli/command.hpp"

// Each is defined in the file of its name.
namespace minictk::cli {

Command action_command();
Command cache_command();
Command cache_key_command();
Command completions_command();
Command components_command();
Command doctor_command();
Command env_command();
Command install_command();
Command list_command();
Command lock_command();
Command man_command();
Command mirror_command();
Command owner_command();
Command pins_command();
Command remove_command();
Command run_command();
Command sbom_command();
std::vector<Command> script_commands();
Command verify_command();
Command versions_command();

/// The fields of a component that `components` and `list` both print.
Json archive_fields(const Component& component);

/// A component's name for a table, which says so if only a part of it is installed.
std::string label_of(const Component& component);

}  // namespace minictk::cli
