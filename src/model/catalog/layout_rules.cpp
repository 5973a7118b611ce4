#include "model/catalog/layout_rules.hpp"

#include <mutex>

#include "base/json/json.hpp"
#include "base/text/text.hpp"
#include "model/catalog/embedded.hpp"

namespace minictk {
namespace {

LayoutRules read_layout_rules(Platform platform) {
    const auto read = [](std::string_view text) { return JsonView::parse(text, "pins/layout.json", ""); };
    const auto own = read(embedded::layout).at("platforms").at(platform.name);
    LayoutRules rules{.targets = own.string_at("targets"),
                      .targets_alias = own.string_at("targets_alias"),
                      .arch = own.string_at("arch"),
                      .builds_for = own.strings_at("builds_for")};
    std::string text(embedded::layout);
    for (const std::string word : {"arch", "ncu", "nsys"})
        text = replace_all(text, '{' + word + '}', own.find(word) ? own.string_at(word) : rules.arch);
    const auto json = read(text);
    json.require_format(1);
    const std::string os = platform.is_windows() ? "win" : "linux";
    for (const auto& rule : json.at("also_at").items()) {
        if (rule.at("os").string() != os) continue;
        rules.also_at.push_back({.component = rule.string_at("component"),
                                 .from = rule.at("from").string(),
                                 .name = rule.string_at("name"),
                                 .to = rule.at("to").string(),
                                 .suffix = rule.string_at("suffix")});
    }
    for (const auto& [name, rule] : json.at("own_folders").members())
        rules.own_folders[name] = {.folder = rule.at("folder").string(),
                                   .programs = rule.at("programs").string_lists()};
    for (const auto& [flag, replacement] : json.at("pkg_config_flags").members())
        rules.pkg_config_flags[flag] = replacement.string();
    for (const auto& [name, rule] : json.at("file_sets").members()) {
        rules.file_sets[find_file_set(name).value()] = {.only = rule.strings_at("only"),
                                                        .leave_out = rule.strings_at("leave_out"),
                                                        .except = rule.strings_at("except")};
    }
    rules.cross_compilers = json.at("cross_compilers").at(os).strings();
    rules.main_headers = json.at("main_headers").strings();
    rules.newer_drivers = json.at("newer_drivers").strings();
    rules.plugins = json.at("plugins").strings();
    rules.linked_by_default = json.at("linked_by_default").at(os).strings();
    return rules;
}

}  // namespace

const LayoutRules& layout_rules(Platform platform) {
    static std::mutex mutex;
    static std::map<std::string_view, LayoutRules> known;
    const std::lock_guard guard(mutex);
    if (!known.contains(platform.name)) known[platform.name] = read_layout_rules(platform);
    return known.at(platform.name);
}

}  // namespace minictk
