#pragma once

#include "json/json.hpp"
#include "minictk/minictk.hpp"

// How the commands show a component.
namespace minictk::cli {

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
