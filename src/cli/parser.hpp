#pragma once

#include "cli/command.hpp"

namespace minictk::cli {

struct Parsed {
    const Command* command = nullptr;  ///< null if the words only ask for `text`
    Arguments arguments;
    std::string text;  ///< the help or the version
};

/// Wrong usage is a usage error.
Parsed parse(const Command& root, const std::vector<std::string>& words);

}  // namespace minictk::cli
