#pragma once

#include "cli/invocation/command.hpp"

// The options that several commands share, and their meaning together with the environment's.
namespace minictk::cli {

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
/// The GPUs and the driver of another machine.
Options machine_options();
/// The version, the components and other products; not the platform.
Options selection_options(bool with_version = true);
/// Mirrors and connections.
Options source_options();
Options trust_options();
Options cache_options();
/// What `run` and `env` need to find a toolkit, or to make one.
Options on_demand_options();

/// What the command's flags and the variables behind them say. An option that it lacks counts as not given.
Given read_given(const Call& call, Given::Purpose purpose);
/// `intent_of`, after which hints are worded for that intent.
Intent read_intent(const Call& call, const Given& given);
inline Intent read_intent(const Call& call, Given::Purpose purpose) {
    return read_intent(call, read_given(call, purpose));
}
/// For commands that only read a toolkit.
Toolkit open_toolkit(const Call& call);
/// The toolkit of `run` and `env`. A project's, or the one that `--cuda` or `--for` names, is brought up to
/// date first.
SharedToolkit toolkit_on_demand(const Call& call, const Intent& intent);
/// Its environment, which keeps it from being pruned.
Environment environment_on_demand(const Call& call);
/// Puts `--gpu` and `--driver`, or else their variables, into the settings.
void read_machine(const Call& call, Settings& settings);

/// From now on, hints name only what works with this command and this intent.
void word_hints(const Call& call, const Intent& intent);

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
