#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/version.hpp"
#include "minictk/hint.hpp"
#include "model/platform.hpp"
#include "model/selection.hpp"

// Reads component names as users copy them from package managers, other installers and compiler errors. The
// spellings are in pins/names.json.
namespace minictk::spec {

/// Returns the items of lists that are separated by commas, spaces or line ends, or written as JSON arrays.
std::vector<std::string> split_lists(const std::vector<std::string>& lists);

/// Returns the names in lists of components, without the punctuation and comments of the file that they were
/// copied from. A name keeps its extras, versions and marker. A list may instead be a tool's output: see
/// `names_in_log`.
std::vector<std::string> split_names(const std::vector<std::string>& lists);

/// Splits a line into words. Brackets are dropped, except around a name's extras.
std::vector<std::string> words_of(const std::string& line);

/// Whether the line is a tool's message rather than a list of names.
bool is_message(const std::string& line);
/// Returns the files and components that a log reports as missing. At least one line must be a message. If
/// nothing is missing, throws a usage error that gives the message's cause, or says that no cause is known.
std::vector<std::string> names_in_log(std::vector<std::string> lines);

/// A name, and the number of the line on which it appears.
struct Mention {
    std::string name;
    std::size_t line = 0;
};
/// Like `names_in_log`, but for a build's whole output, in which most lines are not messages.
std::vector<Mention> missed_in_build_log(std::string_view log);
/// Returns the text without the escape sequences that compilers use to colour their messages.
std::string without_colours(const std::string& text);

/// Returns the platforms for which a pip environment marker is false, or nothing if the marker is invalid.
/// Conditions on Python itself count as true.
std::optional<std::vector<Platform>> platforms_ruled_out(const std::string& marker);

/// A version constraint in a name, such as `>=12.4`.
struct Bound {
    /// `=` and `!=` compare only as many numbers as `version` has, and so does `:`, which is Spack's "up to".
    std::string comparison;
    Version version;

    [[nodiscard]] bool admits(const Version& other) const;
};
bool all_admit(const std::vector<Bound>& bounds, const Version& version);

/// Everything that one name in a list of components specifies.
struct Name {
    std::string text;
    /// Component identities (see `Catalog::identity`), groups, or "all". For a file, these are the components
    /// that may contain it, the likeliest first.
    std::vector<std::string> meanings;
    std::string product;      ///< empty for CUDA itself
    std::string file;         ///< as its archive names it; empty for a package
    std::vector<Bound> cuda;  ///< on CUDA's version, as in `cuda-nvcc-12-4` and `nvidia-cublas-cu12`
    std::vector<Bound> own;   ///< on the component's, as in `libcublas>=12.4.5` and `libcublas.so.12`
    /// Words that the toolkit's platform must fit, such as "linux" and "amd64".
    std::vector<std::string> platform;
    std::vector<Platform> skipped_on;  ///< the platforms that its pip marker excludes
    std::optional<Platform> target;    ///< as in `libcufft-cross-sbsa`
    bool is_static = false;
    bool is_for_building = false;
};

/// Parses one name, and throws a usage error if it is unknown. The known components are the catalog's and the
/// manifest keys in `keys`. For a file, `release` and `platform` decide which component has it and how it is
/// named.
Name read_name(std::string_view text, const std::vector<std::string>& keys, const Version& release = {},
               Platform platform = {});

/// Like `read_name` with no keys, but returns nothing instead of throwing.
std::optional<Name> try_name(std::string_view text);

/// Parses the name of a header, library or program. Returns nothing if the text is not a known file.
std::optional<Name> read_file_name(std::string_view text, const Version& release = {},
                                   Platform platform = {});

/// Whether each word, such as "linux", "x86_64" or "sbsa", is true of the platform.
bool fits(const std::vector<std::string>& words, Platform platform);

/// Throws unless the versions in `name` match the CUDA `release` and the component's `version`. The error's
/// hint names a release that matches. `component` is empty for a group, which has the release's version.
/// `version` is nothing if it is not known.
void check_versions(const Name& name, const Version& release, const std::string& component,
                    const std::optional<Version>& version);

/// For a name that belongs to another product, returns the version of that product to request, as exactly as
/// the name allows. Returns nothing if no pinned release matches.
std::optional<std::string> product_version_for(const Name& name);

/// Returns an item such as `nccl=latest` for each other product that the names belong to, except the products
/// in `named`.
std::vector<std::string> products_for(const std::vector<std::string>& names, std::vector<std::string> named);
/// Returns a hint on how to get the release of another product that `name` asks for.
Hint hint_at_product(const Name& name);

/// Returns a hint that says which releases are known to have a file, for use when a release lacks it.
std::string releases_with(const std::string& file);

/// Returns a header and the headers that it may include, directly or indirectly, grouped by component.
std::map<std::string, std::set<std::string>> headers_behind(const std::string& header,
                                                            const Version& release);

/// Whether the name is a file or package of NVIDIA's driver.
bool is_drivers(std::string_view name);

/// Parses a platform's name, including the spellings of Docker and uname. A name with no operating system
/// gets the operating system of `host`.
Platform platform_named(std::string_view text, std::string_view host);
/// Like `platform_named`, with this machine as the host. Empty text means this machine's platform.
Platform platform_or_own(std::string_view text);
/// Returns the platforms in the lists, without duplicates.
std::vector<Platform> platforms_named(const std::vector<std::string>& lists);

/// Parses a value of `--files`. An empty name means `all`.
FileSet file_set_named(const std::string& name);
/// Returns the `--exclude` patterns as a receipt stores them: normalised, sorted and without duplicates.
std::vector<std::string> exclusions(const std::vector<std::string>& patterns);

/// Whether one of the toolkit's components has a header, library or tool of that name.
bool is_toolkit_file(std::string_view name);

}  // namespace minictk::spec
