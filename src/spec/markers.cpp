#include <algorithm>

#include "base/text/text.hpp"
#include "spec/names.hpp"

// pip's environment markers (PEP 508), such as `sys_platform != 'darwin' and python_version >= "3.9"`.
namespace minictk::spec {
namespace {

using Words = std::vector<std::string>;

/// What Python calls each platform's processor.
const std::map<std::string_view, std::string> processors{
    {"linux-64", "x86_64"},     {"linux-aarch64", "aarch64"}, {"linux-ppc64le", "ppc64le"},
    {"linux-tegra", "aarch64"}, {"win-64", "amd64"},          {"win-arm64", "arm64"}};

/// Splits a marker into tokens. A string token keeps its opening quote, and an unterminated string becomes an
/// empty token.
Words tokens_of(const std::string& marker) {
    Words tokens;
    for (auto at = marker.find_first_not_of(" \t"); at != std::string::npos;) {
        const bool is_string = marker[at] == '\'' || marker[at] == '"';
        const auto end = is_string                                ? marker.find(marker[at], at + 1)
                         : marker[at] == '(' || marker[at] == ')' ? at + 1
                         : marker.find_first_of("=<>~!", at) == at
                             ? marker.find_first_not_of("=<>~!", at)
                             : marker.find_first_of(" \t'\"()=<>~!", at);
        tokens.push_back(!is_string                 ? marker.substr(at, end - at)
                         : end == std::string::npos ? ""
                                                    : '"' + marker.substr(at + 1, end - at - 1));
        at = marker.find_first_not_of(" \t", is_string && end != std::string::npos ? end + 1 : end);
    }
    return tokens;
}

/// Evaluates a marker for one platform. The grammar has no `not` before a clause, so a comparison that cannot
/// be decided can safely count as true.
class Marker {
public:
    Marker(Words tokens, Platform platform) : tokens_(std::move(tokens)), platform_(platform) {}

    std::optional<bool> value() {
        const bool result = any();
        return is_valid_ && next_ == tokens_.size() ? std::optional(result) : std::nullopt;
    }

private:
    std::string take() { return next_ < tokens_.size() ? tokens_[next_++] : ""; }
    bool take(std::string_view token) {
        return next_ < tokens_.size() && tokens_[next_] == token && ++next_ > 0;
    }

    bool any() {
        bool result = all();
        while (take("or")) result = all() || result;
        return result;
    }

    bool all() {
        bool result = clause();
        while (take("and")) result = clause() && result;
        return result;
    }

    bool clause() {
        if (take("(")) {
            const bool result = any();
            is_valid_ = take(")") && is_valid_;
            return result;
        }
        const auto left = value_of(take());
        const bool is_not_in = take("not");
        const auto comparison = take();
        const auto right = value_of(take());
        is_valid_ = is_valid_ &&
                    (comparison == "in" ||
                     (!is_not_in && is_among(comparison, {"==", "===", "!=", "<", "<=", ">", ">=", "~="})));
        if (!left || !right || !is_among(comparison, {"==", "===", "!=", "in"})) return true;
        const bool holds = comparison == "in" ? right->find(*left) != std::string::npos : left == right;
        return holds != (is_not_in || comparison == "!=");
    }

    /// Returns a string's text or a variable's value; nothing for a variable that the platform does not
    /// determine.
    std::optional<std::string> value_of(const std::string& token) {
        if (token.starts_with('"')) return token.substr(1);
        if (token == "sys_platform") return platform_.is_windows() ? "win32" : "linux";
        if (token == "platform_system") return platform_.is_windows() ? "windows" : "linux";
        if (token == "os_name") return platform_.is_windows() ? "nt" : "posix";
        if (token == "platform_machine") return processors.at(platform_.name);
        is_valid_ =
            is_valid_ && is_among(token, {"extra", "implementation_name", "implementation_version",
                                          "platform_python_implementation", "platform_release",
                                          "platform_version", "python_full_version", "python_version"});
        return std::nullopt;
    }

    Words tokens_;
    Platform platform_;
    std::size_t next_ = 0;
    bool is_valid_ = true;
};

}  // namespace

std::optional<std::vector<Platform>> platforms_ruled_out(const std::string& marker) {
    // The limit keeps nested brackets from exhausting the stack.
    if (std::ranges::count(marker, '(') > 100) return std::nullopt;
    std::vector<Platform> platforms;
    for (const auto platform : Platform::all()) {
        const auto holds = Marker(tokens_of(lowercase(marker)), platform).value();
        if (!holds) return std::nullopt;
        if (!*holds) platforms.push_back(platform);
    }
    return platforms;
}

}  // namespace minictk::spec
