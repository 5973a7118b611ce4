#include "cli/action/wording.hpp"

#include <algorithm>
#include <map>

#include "text/text.hpp"

namespace minictk::cli::action {

std::string in_terms_of_inputs(std::string_view message) {
    static const std::map<std::string_view, std::string_view> phrases{
        {" or use --netrc", ""},
        {" raise --retries,", ""},
        {"--ca-bundle or ", ""},
        {"--jobs 1", "MINICTK_JOBS=1"},
        {" or --no-cache", ""},
        {", --no-deps", ""},
        {"even --force", "the action"},
        {"pass --allow-unpinned", "set 'allow-unpinned' to true"},
        {"delete them with --force", "set --prefix to this folder to delete them"},
        {"install again with --force", "set --prefix to this folder"},
        {"; `minictk install` can also overwrite them with --force, or spare them with --no-deps or",
         ", or spare them with"},
        {"choose another --cache-dir, or pass --no-cache", "choose another --prefix"}};
    static const std::map<std::string_view, std::string_view> inputs{
        {"--base-url", "redist-base-url"},
        {"--components", "cuda-components"},
        {"--exclude", "exclude"},
        {"--files", "files"},
        {"--host-platform", "host-platform"},
        {"--jobs", "MINICTK_JOBS"},
        {"--lock", "lock-file"},
        {"--locked", "locked"},
        {"--manifest-sha256", "manifest-sha256"},
        {"--mirror", "mirror"},
        {"--mode", "install-mode"},
        {"--offline", "MINICTK_OFFLINE"},
        {"--pins", "pins-file"},
        {"--prefix", "cuda-path"},
        {"--target-platform", "target-platforms"},
        {"--with", "products"}};

    std::string text(message);
    for (const auto& [from, to] : phrases) text = replace_all(text, from, to);
    bool is_in_command = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '`') is_in_command = !is_in_command;
        if (is_in_command || (at > 0 && text[at - 1] != ' ')) continue;
        const auto end = std::min(text.find_first_of(" ,;", at), text.size());
        const auto input = inputs.find(std::string_view(text).substr(at, end - at));
        if (input != inputs.end()) text.replace(at, end - at, fmt::format("'{}'", input->second));
    }
    return text;
}

}  // namespace minictk::cli::action
