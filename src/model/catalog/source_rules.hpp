#pragma once

#include <map>
#include <string>
#include <vector>

namespace minictk {

/// How source trees show what they need, from pins/sources.json, which pins/README.md explains.
struct SourceRules {
    using Names = std::vector<std::string>;
    using Meanings = std::map<std::string, std::string>;  ///< the component that each word stands for

    struct Language {
        bool has_includes = false;  ///< C and its relatives; any other language is a build system's
        bool has_slash_comments = false;
        std::string needs;  ///< a component that every such file needs
        Names package_calls;
        Names library_calls;
        Meanings words;
    };

    std::map<std::string, Language> languages;  ///< by a file's name, or by `*.SUFFIX` or `STEM.*`
    Meanings packages;
    Names ignored_files;
    Names skipped_folders;
    Names marks_of_skipped_folders;
    Names extra_folders;
    Names extra_files;

    /// Null for a file that is not read.
    [[nodiscard]] const Language* language_of(std::string_view file_name) const;
};

const SourceRules& source_rules();

}  // namespace minictk
