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

// Names as people have them, from package managers, other installers and compilers' errors. The spellings are
// in pins/names.json.
namespace minictk::spec {

/// The items of lists separated by commas, spaces or line ends, or written as JSON arrays.
std::vector<std::string> split_lists(const std::vector<std::string>& lists);

/// The names in lists of components, without the punctuation and comments of the file that they came from. A
/// name keeps its extras, versions and marker. A list may be a tool's output instead: see `names_in_log`.
std::vector<std::string> split_names(const std::vector<std::string>& lists);

/// The words of a line. Brackets stay only around a name's extras.
std::vector<std::string> words_of(const std::string& line);

/// Whether the line is a tool's message, and no list of names.
bool is_message(const std::string& line);
/// The files and components that a log misses; one of its lines must be a message. If there are none, this
/// throws a usage error that gives the message's cause, or says that none is known.
std::vector<std::string> names_in_log(std::vector<std::string> lines);

/// A name, and the number of the line that has it.
struct Mention {
    std::string name;
    std::size_t line = 0;
};
/// As `names_in_log`, for all that a build printed, in which most lines are no messages.
std::vector<Mention> missed_in_build_log(std::string_view log);
/// The text without the escape sequences by which compilers colour their messages.
std::string without_colours(const std::string& text);

/// The platforms for which pip's environment marker is false. Conditions on Python count as true. Nothing if
/// the marker is not valid.
std::optional<std::vector<Platform>> platforms_ruled_out(const std::string& marker);

/// What a name asks of a version.
struct Bound {
    /// `=` and `!=` compare only as many numbers as `version` has, and so does `:`, which is Spack's "up to".
    std::string comparison;
    Version version;

    [[nodiscard]] bool admits(const Version& other) const;
};
bool all_admit(const std::vector<Bound>& bounds, const Version& version);

/// All that a name in a list of components says.
struct Name {
    std::string text;
    /// Components' identities (see `Catalog::identity`), groups, or "all". For a file: those that may hold
    /// it, the likeliest first.
    std::vector<std::string> meanings;
    std::string product;      ///< if that is not CUDA
    std::string file;         ///< as its archive names it; empty for a package
    std::vector<Bound> cuda;  ///< as in `cuda-nvcc-12-4` and `nvidia-cublas-cu12`
    std::vector<Bound> own;   ///< of the component, as in `libcublas>=12.4.5` and `libcublas.so.12`
    /// Words that the toolkit's platform must fit, such as "linux" and "amd64".
    std::vector<std::string> platform;
    std::vector<Platform> skipped_on;  ///< by pip's marker
    std::optional<Platform> target;    ///< as in `libcufft-cross-sbsa`
    bool is_static = false;
    bool is_for_building = false;
};

/// A component may be one of the catalog's or of `keys`. `release` and `platform` decide where a file lies
/// and how it is named. An unknown name is a usage error.
Name read_name(std::string_view text, const std::vector<std::string>& keys, const Version& release = {},
               Platform platform = {});

/// As `read_name` with no keys; nothing where that would throw.
std::optional<Name> try_name(std::string_view text);

/// As `read_name`, if the text names a header, library or program.
std::optional<Name> read_file_name(std::string_view text, const Version& release = {},
                                   Platform platform = {});

/// Whether each word, such as "linux", "x86_64" or "sbsa", is true of the platform.
bool fits(const std::vector<std::string>& words, Platform platform);

/// Throws, naming a release that would do, unless the name's versions are those of CUDA `release` and of the
/// component. `component` is empty for a group, whose version is the release's. `version` is nothing if it is
/// not known.
void check_versions(const Name& name, const Version& release, const std::string& component,
                    const std::optional<Version>& version);

/// For the name of another product: the version to give it, as exactly as the name tells. Nothing if no
/// pinned release has what it names.
std::optional<std::string> product_version_for(const Name& name);

/// Items such as `nccl=latest` for the other products that the names belong to, except those in `named`.
std::vector<std::string> products_for(const std::vector<std::string>& names, std::vector<std::string> named);
/// How to get the release of another product that a name asks for.
Hint hint_at_product(const Name& name);

/// What is known of the releases that have a file, for when one turns out to lack it.
std::string releases_with(const std::string& file);

/// The headers that a header may include, directly or not, by the component that has each.
std::map<std::string, std::set<std::string>> headers_behind(const std::string& header,
                                                            const Version& release);

/// Whether the name is that of a file or package of the driver.
bool is_drivers(std::string_view name);

/// Takes Docker's and uname's names too. One with no operating system is for that of `host`.
Platform platform_named(std::string_view text, std::string_view host);
/// As `platform_named`, on this machine. An empty text means its own.
Platform platform_or_own(std::string_view text);
/// The platforms in the lists, each once.
std::vector<Platform> platforms_named(const std::vector<std::string>& lists);

/// An empty name means all.
FileSet file_set_named(const std::string& name);
/// The patterns as a receipt lists them.
std::vector<std::string> exclusions(const std::vector<std::string>& patterns);

/// Whether one of the toolkit's components has a header, library or tool of that name.
bool is_toolkit_file(std::string_view name);

}  // namespace minictk::spec
