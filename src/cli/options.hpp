#pragma once

#include "cli/command.hpp"
#include "minictk/options.hpp"

// The options that several commands share, and their meaning together with the environment's.
namespace minictk::cli {

Option prefix_option();
Option platform_option(Option::Count count = Option::Count::optional);
Option product_option();
Option lock_option();
Option pins_option();
Option mode_option();
Option cache_dir_option();
/// The version, the components and other products; not the platform.
Options selection_options();
/// Mirrors and connections.
Options source_options();
Options trust_options();
Options cache_options();

Request read_request(const Call& call);
Settings read_settings(const Call& call);
std::optional<std::int64_t> read_source_date_epoch(const Call& call);
Target read_target(const Call& call);
/// The resolved `--prefix`.
sys::Path read_prefix(const Call& call);
sys::Path home_folder(const sys::Environment& environment);

/// A path from the command line, with a leading `~/` expanded, which shells skip in `--prefix=~/x`.
sys::Path read_path(const Call& call, std::string_view text);
/// `name` is the flag or variable that gave `text`, for errors.
unsigned read_number(std::string_view name, std::string_view text, unsigned least, unsigned most);
bool read_boolean(std::string_view name, std::string_view text);
}  // namespace minictk::cli
