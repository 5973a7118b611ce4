#pragma once

#include "cli/invocation/command.hpp"
#include "toolkit/toolkit.hpp"

// The options that several commands share, and their meaning together with the environment's.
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
/// The version, the components and other products; not the platform.
Options selection_options(bool with_version = true);
/// Mirrors and connections.
Options source_options();
Options trust_options();
Options cache_options();
inline Options fetch_options() {
    return source_options() + trust_options() + cache_options();
}
/// What `run` and `env` need to find a toolkit, or to make one.
Options on_demand_options();

/// Whether the command has `on_demand_options`, as `run`, `env` and `attach` do.
bool makes_toolkit_on_demand(const Arguments& arguments);

/// What the command's flags and the variables behind them say. An option that it lacks counts as not given.
toolkit::Inputs read_inputs(const Call& call);

/// The job of a command, with hints that name only what works with that command and that job.
class CommandJob : public Job {
public:
    /// `decide` is one of the job's functions, such as `&Job::to_install`.
    CommandJob(const Call& call, Job& (Job::*decide)()) : CommandJob(call, decide, read_inputs(call)) {}
    CommandJob(const Call& call, Job& (Job::*decide)(), toolkit::Inputs inputs);
};
/// The wording of hints for a command that has no job yet.
Hint::Wording plain_wording(const Arguments& given);

/// `--cache-dir`; empty if there is no such option, variable or home folder.
sys::Path read_cache_dir(const Call& call);
/// A flag that names a file; empty if it was not given.
sys::Path read_path_flag(const Call& call, const std::string& flag);
/// A path from the command line, with a leading `~/` expanded, which shells skip in `--prefix=~/x`.
sys::Path read_path(const Call& call, std::string_view text);
/// `name` is the flag or variable that gave `text`, for errors.
unsigned read_number(std::string_view name, std::string_view text, unsigned least, unsigned most);
bool read_boolean(std::string_view name, std::string_view text);

}  // namespace minictk::cli
