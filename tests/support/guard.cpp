#include "support/guard.hpp"

#include <algorithm>

#include "base/text/text.hpp"

namespace minictk::test {
namespace {

bool has(const Strings& words, std::string_view word) {
    return std::find(words.begin(), words.end(), word) != words.end();
}

void require_loopback(const std::string& value) {
    for (auto at = value.find("://"); at != std::string::npos; at = value.find("://", at + 1)) {
        const auto start = at + 3;
        auto host = value.substr(start, value.find_first_of("/?#, \n", start) - start);
        host.erase(0, host.rfind('@') + 1);
        host = lowercase(host.substr(0, host.find(':')));
        if (!has({"", "127.0.0.1", "localhost"}, host))
            throw std::logic_error("a test may not aim at " + value);
    }
}

bool may_fetch(const Strings& arguments) {
    const auto command =
        std::find_if(arguments.begin(), arguments.end(), [](auto& word) { return !word.starts_with('-'); });
    if (command == arguments.end() || arguments.back() == "--help") return false;
    if (*command == "verify") return has(arguments, "--repair");
    if (*command == "doctor" || *command == "init") return has(arguments, "--for");
    return !has({"cache", "component-relative-path", "component-sha256", "filter-components", "help", "list",
                 "owner", "remove", "sbom", "verify-metadata", "versions"},
                *command);
}

/// The values of a flag, or else of the variable that gives its default.
std::string setting(const Strings& arguments, const std::string& flag, const std::string& otherwise) {
    Strings values;
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        const auto& word = arguments[index];
        if (word.starts_with(flag + "=")) values.push_back(word.substr(flag.size() + 1));
        if (word == flag && index + 1 < arguments.size()) values.push_back(arguments[index + 1]);
    }
    return std::string(trim(values.empty() ? otherwise : join(values, "")));
}

}  // namespace

bool stays_here(const Strings& arguments, const std::map<std::string, std::string>& environment) {
    const auto variable = [&](const std::string& name) {
        return environment.contains(name) ? environment.at(name) : "";
    };
    return has(arguments, "--offline") || has({"1", "true"}, variable("MINICTK_OFFLINE")) ||
           !setting(arguments, "--base-url", variable("MINICTK_BASE_URL")).empty() ||
           !setting(arguments, "--mirror", variable("MINICTK_MIRROR")).empty();
}

void require_local(const Strings& arguments, const std::map<std::string, std::string>& environment) {
    for (const auto& word : arguments) require_loopback(word);
    for (const auto& [name, value] : environment) require_loopback(value);

    if (may_fetch(arguments) && !stays_here(arguments, environment)) {
        throw std::logic_error("name a source, or this would aim at NVIDIA's server: minictk " +
                               join(arguments, " "));
    }
}

}  // namespace minictk::test
