#pragma once

#include "cli/invocation/command.hpp"

namespace minictk::cli {

struct Parsed {
    const Command* command = nullptr;  ///< null if the words only ask for `text`
    Arguments arguments;
    std::string text;  ///< the help or the version
};

/// Throws if what looks like a URL was given to an option that takes none. Later errors quote their input,
/// and would print its password.
void refuse_stray_addresses(const Options& options, const Arguments& arguments);

/// Wrong usage is a usage error.
Parsed parse(const Command& root, const std::vector<std::string>& words);

}  // namespace minictk::cli
