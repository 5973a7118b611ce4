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
Option stubs_option();
Option cache_dir_option();
/// The version, the components and other products; not the platform.
Options selection_options(bool with_version = true);
/// Mirrors and connections.
Options source_options();
Options trust_options();
Options cache_options();

// Each of these reads the options that its comment names, so only a command that has them may call it.
/// The selection options other than the version.
Request read_selection(const Call& call);
/// The source, trust and cache options.
Settings read_settings(const Call& call);
/// The source options.
Settings read_sources(const Call& call);
/// The cache options.
void read_cache(const Call& call, Settings& settings);
/// `--cache-dir`; empty if there is no such option, variable or home folder.
sys::Path read_cache_dir(const Call& call);
/// A flag that names a file; empty if it was not given.
sys::Path read_path_flag(const Call& call, const std::string& flag);

std::optional<std::int64_t> read_source_date_epoch(const Call& call);
sys::Path home_folder(const Variables& environment);

/// A path from the command line, with a leading `~/` expanded, which shells skip in `--prefix=~/x`.
sys::Path read_path(const Call& call, std::string_view text);
/// `name` is the flag or variable that gave `text`, for errors.
unsigned read_number(std::string_view name, std::string_view text, unsigned least, unsigned most);
bool read_boolean(std::string_view name, std::string_view text);
/// Sources separated by commas or line ends or, if they are URLs, by spaces.
std::vector<std::string> split_sources(std::string_view text);

}  // namespace minictk::cli
