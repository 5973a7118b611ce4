#pragma once

#include "cli/invocation/options.hpp"
#include "cli/output/text.hpp"
#include "toolkit/environment/activate.hpp"
#include "toolkit/sources.hpp"

// Each command is defined in the file that is named after it.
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

/// Warns that the next `run` or `env` will undo a change, if the job changed a project's toolkit without
/// changing minictk.toml.
void warn_if_projects(const Job& job);
/// Prints the result of `install` or `add`.
void print_outcome(const Call& call, const Job& job, const toolkit::Synced& synced);
/// Prints what `init` or `add` found in a source tree or a build log. With `--json`, it only adds the
/// findings to `json`.
void print_wanted(const Call& call, const std::vector<toolkit::Wanted>& wanted, Json& json);
/// Returns the changes that `run` and `env` make to the environment.
environment::Activation activate(const Call& call, Job& job, toolkit::OpenToolkit& toolkit,
                                 bool is_for_a_program = false);

}  // namespace minictk::cli
