#pragma once

#include "cli/invocation/options.hpp"
#include "cli/output/text.hpp"
#include "toolkit/environment/activate.hpp"
#include "toolkit/sources.hpp"

// Each is defined in the file of its name.
namespace minictk::cli {

Command action_command();
Command add_command();
Command attach_command();
Command cache_command();
Command cache_key_command();
Command completions_command();
Command components_command();
Command detach_command();  // in attach.cpp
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

/// For a change that the project's file does not know of.
void warn_if_projects(const Job& job);
/// What `install` and `add` print.
void print_outcome(const Call& call, const Job& job, const toolkit::Synced& synced);
/// What `init` and `add` print of a source tree or a log. With `--json` it goes into `json` instead.
void print_wanted(const Call& call, const std::vector<toolkit::Wanted>& wanted, Json& json);
/// The environment of `run` and `env`.
environment::Activation activate(const Call& call, Job& job, toolkit::OpenToolkit& toolkit,
                                 bool is_for_a_program = false);

}  // namespace minictk::cli
