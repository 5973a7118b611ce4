#pragma once

#include <functional>
#include <map>

#include "minictk/error.hpp"
#include "minictk/options.hpp"
#include "model/formats/pins.hpp"

// From what people type to a `Spec`.
namespace minictk::spec {

/// Where something was asked for.
struct Origin {
    std::string place;  ///< such as "minictk.toml, line 3"; empty for the command line

    /// Puts the place in front of a usage error. Any other error is returned unchanged.
    [[nodiscard]] Error locate(const Error& error) const;
    /// Returns the result of `use`, and locates what it throws.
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

/// What a toolkit is to hold. Its spelling has been checked, but no source has been asked.
struct Spec {
    Requirement cuda;                             ///< empty if no version was named
    std::vector<Requirement> components;          ///< none means the group `mini`
    std::map<std::string, Requirement> products;  ///< the version of each other product
    std::vector<Platform> hosts;                  ///< none if none was named
    std::vector<Requirement> targets;             ///< the platforms to cross-compile for
    FileSet file_set = FileSet::all;
    bool no_deps = false;
};

/// Gives the origin of an item of a list. The keys are those of `minictk.toml`.
using Origins = std::function<Origin(const std::string& key, const std::string& item)>;

/// With no `origins`, the request is the command line's.
Spec parse(const Request& request, const formats::Pins& pins, const Origins& origins = {});

std::vector<std::string> texts_of(const std::vector<Requirement>& requirements);

/// Sources as a variable lists them: separated by commas or line ends or, if they are URLs, by spaces.
std::vector<std::string> split_sources(std::string_view text);

}  // namespace minictk::spec
