#include "base/text/text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <numeric>

namespace minictk {
namespace {

/// Counts the edits between two words. Adding, dropping or changing a letter is one edit, and so is swapping
/// two adjacent letters.
std::size_t edit_distance(std::string_view one, std::string_view other) {
    std::vector<std::vector<std::size_t>> cost(one.size() + 1, std::vector<std::size_t>(other.size() + 1));
    std::iota(cost[0].begin(), cost[0].end(), std::size_t{0});
    for (std::size_t i = 1; i <= one.size(); ++i) {
        cost[i][0] = i;
        for (std::size_t j = 1; j <= other.size(); ++j) {
            cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                                   cost[i - 1][j - 1] + (one[i - 1] == other[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && one[i - 1] == other[j - 2] && one[i - 2] == other[j - 1])
                cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost.back().back();
}

}  // namespace

std::string lowercase(std::string_view text) {
    std::string result(text);
    for (char& c : result) {
        if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    }
    return result;
}

std::string uppercase(std::string_view text) {
    std::string result(text);
    for (char& c : result) {
        if (c >= 'a' && c <= 'z') c = static_cast<char>(c - 'a' + 'A');
    }
    return result;
}

std::string_view trim(std::string_view text) {
    constexpr std::string_view blank = " \t\r\n";
    const auto first = text.find_first_not_of(blank);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(blank) - first + 1);
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
    std::vector<std::string> pieces;
    for (std::size_t start = 0; start < text.size();) {
        const auto end = std::min(text.find_first_of(separators, start), text.size());
        if (end > start) pieces.emplace_back(text.substr(start, end - start));
        start = end + 1;
    }
    return pieces;
}

std::string join(const std::vector<std::string>& items, std::string_view separator) {
    return fmt::to_string(fmt::join(items, separator));
}

std::string join_some(const std::vector<std::string>& items, std::size_t shown) {
    if (items.size() <= shown) return join(items, ", ");
    return fmt::format("{} and {} more",
                       join({items.begin(), items.begin() + static_cast<std::ptrdiff_t>(shown)}, ", "),
                       items.size() - shown);
}

bool is_among(std::string_view item, const std::vector<std::string>& items) {
    return std::ranges::find(items, item) != items.end();
}

std::string quoted_for_sh(const std::string& text) {
    return '\'' + replace_all(text, "'", "'\\''") + '\'';
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
    return text;
}

std::optional<std::uint64_t> parse_number(std::string_view text) {
    std::uint64_t value = 0;
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    if (error != std::errc{} || stop != end) return std::nullopt;
    return value;
}

std::string human_size(std::uint64_t bytes) {
    if (bytes < 1000) return fmt::format("{} B", bytes);
    auto value = static_cast<double>(bytes) / 1000;
    std::string_view units = "kMGTPE";
    for (; value >= 999.95; value /= 1000) units.remove_prefix(1);
    return fmt::format("{:.1f} {}B", value, units.front());
}

std::string counted(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

bool is_identifier(std::string_view text) {
    const auto alphanumeric = [](char c) {
        return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    };
    return !text.empty() && text.size() <= 100 && alphanumeric(text[0]) &&
           std::ranges::all_of(
               text, [&](char c) { return alphanumeric(c) || c == '_' || c == '.' || c == '+' || c == '-'; });
}

std::optional<std::string> closest(std::string_view word, const std::vector<std::string>& candidates) {
    std::optional<std::string> best;
    std::size_t bound = word.size() < 9 ? 2 : 3;
    for (const auto& candidate : candidates) {
        if (word.size() > candidate.size() + bound) continue;
        if (const auto distance = edit_distance(word, candidate); distance < bound) {
            bound = distance;
            best = candidate;
        }
    }
    return best;
}

bool may_be_an_address(std::string_view text) {
    if (text.find("://") != std::string_view::npos) return true;
    const bool is_a_path = text.find_first_of("/\\.") == 0 || text.find(":/") == 1 || text.find(":\\") == 1;
    // An `@` suggests a login, except in Spack's way of naming a version, as in `cuda@12.6`, and in a
    // linker's `symbol@libcublas.so.12`.
    const auto has_no_login = [](const std::string& word) {
        const auto at = word.find('@');
        return at == std::string::npos || glob_matches("lib*.so.[0-9]*", word.substr(at + 1)) ||
               ((word.starts_with("cu") || word.starts_with("n")) && is_identifier(word.substr(0, at)) &&
                word.find_first_not_of("0123456789.:=-", at + 1) == std::string::npos);
    };
    // A `?` suggests a token, unless it ends a question.
    const auto has_query = [](const std::string& word) { return word.find('?') < word.size() - 1; };
    return !is_a_path && (std::ranges::any_of(split(text, " \t\r\n"), has_query) ||
                          !std::ranges::all_of(split(text, ", \t\r\n"), has_no_login));
}

}  // namespace minictk
