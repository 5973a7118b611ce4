#pragma once

#include <functional>
#include <map>

#include "minictk/error.hpp"
#include "minictk/options.hpp"
#include "model/formats/pins.hpp"

// From what people type to a `Spec`.
namespace minictk::spec {

/// Where the user wrote a requirement, for error messages.
struct Origin {
    std::string place;  ///< such as "minictk.toml, line 3"; empty for the command line

    /// Puts the place in front of a usage error. Any other error is returned unchanged.
    [[nodiscard]] Error locate(const Error& error) const;
    /// Calls `use` and returns its result. An error that it throws is passed through `locate`.
    template <class Use>
    auto within(Use use) const try {
        return use();
    } catch (const Error& error) {
        throw locate(error);
    }
};

/// One version or name, as it was written. What it means can depend on the release.
struct Requirement {
    std::string text;
    Origin origin = {};
};

/// What a toolkit should contain. The spelling has been checked, but no source has been contacted yet.
struct Spec {
    Requirement cuda;                             ///< empty if no version was named
    std::vector<Requirement> components;          ///< empty means the group `mini`
    std::map<std::string, Requirement> products;  ///< the version of each other product
    std::vector<Platform> hosts;                  ///< empty if no host platform was named
    std::vector<Requirement> targets;             ///< the platforms to cross-compile for
    FileSet file_set = FileSet::all;
    bool no_deps = false;
};

/// Returns the origin of an item in the list `key`, which is a key of `minictk.toml`.
using Origins = std::function<Origin(const std::string& key, const std::string& item)>;

/// Checks a request and converts it to a `Spec`. Without `origins`, the request is taken to come from the
/// command line.
Spec parse(const Request& request, const formats::Pins& pins, const Origins& origins = {});

std::vector<std::string> texts_of(const std::vector<Requirement>& requirements);

/// Splits a variable's list of sources. They are separated by commas or line ends; URLs may also be separated
/// by spaces.
std::vector<std::string> split_sources(std::string_view text);

}  // namespace minictk::spec
