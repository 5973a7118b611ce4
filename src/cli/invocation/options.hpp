#pragma once

#include "cli/invocation/command.hpp"
#include "toolkit/toolkit.hpp"

// The options that several commands share, and the functions that read them and their variables.
namespace minictk::cli {

using toolkit::Job;

Option prefix_option();
Option platform_option(Option::Count count = Option::Count::optional);
Option product_option();
Option lock_option();
Option pins_option();
Option mode_option();
Option exclude_option();
Option locked_option();
Option cache_dir_option();
Option for_option();
Option cuda_option();
/// The GPUs and the driver of another machine.
Options machine_options();
/// The options for the version, the components and other products. --host-platform is not among them.
Options selection_options(bool with_version = true);
/// The options for mirrors and connections.
Options source_options();
Options trust_options();
Options cache_options();
inline Options fetch_options() {
    return source_options() + trust_options() + cache_options();
}
/// The options with which `run` and `env` find a toolkit, or install it on demand.
Options on_demand_options();

/// Whether the command has `on_demand_options`, as `run`, `env` and `attach` do.
bool makes_toolkit_on_demand(const Arguments& arguments);

/// Reads the command's flags and their environment variables. An option that the command does not have counts
/// as not given.
toolkit::Inputs read_inputs(const Call& call);

/// A command's job. Constructing it also makes the console word hints so that they suggest only what works
/// with this command and this job.
class CommandJob : public Job {
public:
    /// `decide` is one of the job's functions, such as `&Job::to_install`.
    CommandJob(const Call& call, Job& (Job::*decide)()) : CommandJob(call, decide, read_inputs(call)) {}
    CommandJob(const Call& call, Job& (Job::*decide)(), toolkit::Inputs inputs);
};
/// The wording of hints for a command that has no job yet.
Hint::Wording plain_wording(const Arguments& given);

/// Returns the folder from `--cache-dir`, or else from MINICTK_CACHE_DIR, or else the user's default cache.
/// Returns an empty path if neither is set and there is no home folder.
sys::Path read_cache_dir(const Call& call);
/// Returns the path that a flag names, or an empty path if the flag was not given.
sys::Path read_path_flag(const Call& call, const std::string& flag);
/// Returns a path from the command line with a leading `~/` expanded. Shells do not expand it in
/// `--prefix=~/x`.
sys::Path read_path(const Call& call, std::string_view text);
/// Parses a number from `least` to `most`, or throws. The error mentions `name`, the flag or variable that
/// gave `text`.
unsigned read_number(std::string_view name, std::string_view text, unsigned least, unsigned most);
bool read_boolean(std::string_view name, std::string_view text);

}  // namespace minictk::cli
