#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/platform.hpp"
#include "model/selection.hpp"
#include "model/version.hpp"

// Names as people have them, from package managers, other installers and compilers' errors. The spellings are
// in pins/names.json.
namespace minictk::choose {

/// The items of lists separated by commas, spaces or line ends, or written as JSON arrays.
std::vector<std::string> split_lists(const std::vector<std::string>& lists);

/// What a name in a list of components says.
struct Name {
    std::string meaning;          ///< a component's identity (see `Catalog::identity`), a group, or "all"
    std::optional<Version> cuda;  ///< as in `cuda-nvcc-12-4` and `nvidia-cublas-cu12`
    std::optional<Version> own;   ///< of the component, as in `libcublas=12.4.5` and `libcublas.so.12`
};

/// A component may be one of the catalog's or of `keys`. An unknown name is a usage error.
Name read_name(std::string_view text, const std::vector<std::string>& keys);

/// Takes Docker's and uname's names too. One with no operating system is for that of `host`.
Platform platform_named(std::string_view text, std::string_view host);
/// As `platform_named`, on this machine. An empty text means its own.
Platform platform_or_own(std::string_view text);
/// Each once.
std::vector<Platform> platforms_named(const std::vector<std::string>& lists);

/// An empty name means all.
FileSet file_set_named(const std::string& name);
/// The patterns as a receipt lists them.
std::vector<std::string> exclusions(const std::vector<std::string>& patterns);

/// Whether one of the toolkit's components has a header, library or tool of that name.
bool is_toolkit_file(std::string_view name);

}  // namespace minictk::choose
