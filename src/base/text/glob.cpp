#include "base/text/text.hpp"

#include <algorithm>

namespace minictk {
namespace {

/// Matches the UTF-8 character `c` against the start of `pattern`. Returns how many bytes of `pattern` it
/// consumes, or 0 if it does not match.
std::size_t match_one(std::string_view pattern, std::string_view c) {
    if (pattern.empty()) return 0;
    if (pattern[0] == '?') return 1;
    const bool negated = pattern.starts_with("[!") || pattern.starts_with("[^");
    const std::size_t first = negated ? 2 : 1;
    const auto close = pattern[0] == '[' ? pattern.find(']', first + 1) : std::string_view::npos;
    if (close == std::string_view::npos) return pattern.starts_with(c) ? c.size() : 0;

    const auto set = pattern.substr(first, close - first);
    bool found = false;
    for (std::size_t i = 0; i < set.size(); ++i) {
        const bool is_range = i + 2 < set.size() && set[i + 1] == '-';
        found = found || (is_range ? set[i] <= c[0] && c[0] <= set[i + 2] : set.substr(i).starts_with(c));
        if (is_range) i += 2;
    }
    return found != negated ? close + 1 : 0;
}

bool matches_whole(std::string_view pattern, std::string_view text) {
    // After a mismatch, only the most recent `*` needs to consume more text, which keeps this
    // quadratic at worst.
    std::string_view after_star;
    std::string_view star_took_until;
    bool has_star = false;
    const auto first_character = [](std::string_view rest) {
        return rest.substr(0, std::max<std::size_t>(1, utf8_length(rest)));
    };
    while (!text.empty()) {
        if (pattern.starts_with('*')) {
            pattern.remove_prefix(1);
            after_star = pattern;
            star_took_until = text;
            has_star = true;
        } else if (const auto used = match_one(pattern, first_character(text))) {
            pattern.remove_prefix(used);
            text.remove_prefix(first_character(text).size());
        } else if (has_star) {
            star_took_until.remove_prefix(first_character(star_took_until).size());
            pattern = after_star;
            text = star_took_until;
        } else {
            return false;
        }
    }
    return pattern.find_first_not_of('*') == std::string_view::npos;
}

}  // namespace

bool glob_matches(std::string_view pattern, std::string_view path) {
    // The second test matches everything inside a matching folder.
    const auto tidy = tidy_glob(pattern);
    return matches_whole(tidy, path) || matches_whole(tidy + "/*", path);
}

bool any_glob_matches(const std::vector<std::string>& patterns, std::string_view path) {
    return std::ranges::any_of(patterns, [&](const auto& pattern) { return glob_matches(pattern, path); });
}

std::string tidy_glob(std::string_view pattern) {
    auto names = split(pattern, "/");
    std::erase(names, ".");
    return join(names, "/");
}

}  // namespace minictk
