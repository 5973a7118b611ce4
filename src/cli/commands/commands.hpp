#pragma once

#include "cli/command.hpp"

// Each is defined in the file of its name.
namespace minictk::cli {

Command action_command();
Command add_command();
Command cache_command();
Command cache_key_command();
Command completions_command();
Command components_command();
Command doctor_command();
Command env_command();
Command init_command();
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

/// What `install` and `add` print.
void print_outcome(const Call& call, const Outcome& outcome, const Target& target);

/// The fields of a component that `components` and `list` both print.
Json archive_fields(const Component& component);

/// The fields that say which of an archive's files are installed, and for which platform; none if that is all
/// of them, for the toolkit's own.
Json extent_fields(const Component& component);

/// A component's name, with its platform unless that is the toolkit's.
std::string name_of(const Component& component);

/// As `name_of`, for a table: it also says if only some of the files are installed.
std::string label_of(const Component& component);

}  // namespace minictk::cli
