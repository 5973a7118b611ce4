#include "model/catalog/source_rules.hpp"

#include "base/json/json.hpp"
#include "base/text/text.hpp"
#include "model/catalog/embedded.hpp"

namespace minictk {
namespace {

SourceRules::Meanings meanings_at(const JsonView& json, std::string_view key) {
    SourceRules::Meanings meanings;
    if (!json.find(key)) return meanings;
    for (const auto& [component, words] : json.at(key).string_lists()) {
        for (const auto& word : words) meanings[word] = component;
    }
    return meanings;
}

SourceRules read_source_rules() {
    const auto json = JsonView::parse(embedded::sources, "pins/sources.json", "");
    json.require_format(1);
    SourceRules rules{.packages = meanings_at(json, "packages"),
                      .ignored_files = json.strings_at("ignored_files"),
                      .skipped_folders = json.strings_at("skipped_folders"),
                      .marks_of_skipped_folders = json.strings_at("marks_of_skipped_folders"),
                      .extra_folders = json.strings_at("extra_folders"),
                      .extra_files = json.strings_at("extra_files")};
    for (const auto& row : json.at("languages").items()) {
        const bool has_includes = row.find("has_includes").has_value();
        for (const auto& file : row.at("files").strings()) {
            rules.languages[file] = {.has_includes = has_includes,
                                     .has_slash_comments = has_includes || row.find("slash_comments"),
                                     .needs = row.string_at("needs"),
                                     .package_calls = row.strings_at("package_calls"),
                                     .library_calls = row.strings_at("library_calls"),
                                     .words = meanings_at(row, "words")};
        }
    }
    return rules;
}

}  // namespace

const SourceRules::Language* SourceRules::language_of(std::string_view file_name) const {
    const auto name = lowercase(file_name);
    const auto dot = std::min(name.rfind('.'), name.size());
    for (const auto& key : {name, '*' + name.substr(dot), name.substr(0, dot) + ".*"}) {
        if (const auto found = languages.find(key); found != languages.end()) return &found->second;
    }
    return nullptr;
}

const SourceRules& source_rules() {
    static const SourceRules instance = read_source_rules();
    return instance;
}

}  // namespace minictk
