#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/platform.hpp"
#include "model/selection.hpp"

namespace minictk {

/// What pins/layout.json says about one platform. pins/README.md explains each rule.
struct LayoutRules {
    using Patterns = std::vector<std::string>;

    struct AlsoAt {
        std::string component;  ///< empty for every component
        std::string from;
        std::string name;  ///< a pattern for entries directly in `from`; empty means everything below `from`
        std::string to;
        std::string suffix;
    };
    struct OwnFolder {
        std::string folder;
        std::map<std::string, Patterns> programs;
    };
    struct FileRules {
        Patterns only;  ///< empty to allow every path
        Patterns leave_out;
        Patterns except;
    };

    std::string targets;  ///< the platform's folder in `targets/`; empty on Windows
    std::string targets_alias;
    std::string arch;
    std::vector<std::string> builds_for;  ///< the names of the platforms that it can cross-compile for
    std::vector<std::string> cross_compilers;
    std::map<FileSet, FileRules> file_sets;
    Patterns plugins;
    std::vector<std::string> newer_drivers;  ///< the folders of the forward-compatibility packages
    std::vector<std::string> main_headers;   ///< nearly every file that uses CUDA includes one of these
    std::vector<AlsoAt> also_at;
    std::map<std::string, OwnFolder> own_folders;  ///< by component
    std::map<std::string, std::string> pkg_config_flags;
    std::vector<std::string> linked_by_default;
};

const LayoutRules& layout_rules(Platform platform);

}  // namespace minictk
