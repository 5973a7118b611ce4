#pragma once

#include <map>
#include <string>
#include <vector>

namespace minictk {

/// The rules for finding the components that a source tree needs, from pins/sources.json, which
/// pins/README.md explains.
struct SourceRules {
    using Names = std::vector<std::string>;
    using Meanings = std::map<std::string, std::string>;  ///< the component that each word stands for

    struct Language {
        bool has_includes = false;  ///< true for C and its relatives, false for build systems' languages
        bool has_slash_comments = false;
        std::string needs;  ///< a component that every file in this language needs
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

    /// Returns the file's language, or null for a kind of file that is not scanned.
    [[nodiscard]] const Language* language_of(std::string_view file_name) const;
};

const SourceRules& source_rules();

}  // namespace minictk
