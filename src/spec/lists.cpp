#include <algorithm>

#include "base/errors.hpp"
#include "base/sys/machine.hpp"
#include "model/catalog/catalog.hpp"
#include "spec/names.hpp"

// Splitting lists, as people paste them, into their items.
namespace minictk::spec {
namespace {

constexpr std::string_view comparisons = "=<>~!";

/// Returns the position of the semicolon that starts a pip environment marker, or the line's length if there
/// is no marker.
std::size_t start_of_marker(const std::string& line) {
    const auto at = line.find(';');
    const auto rest = at == std::string::npos ? "" : line.substr(at + 1);
    // Every valid marker compares with a string, and has one of these variables.
    const bool is_marker =
        rest.find_first_of("'\"") != std::string::npos &&
        std::ranges::any_of(split(lowercase(rest), " \t()=<>~!'\""), [](const std::string& word) {
            return any_glob_matches({"platform_*", "sys_*", "python_*", "os_*", "implementation_*", "extra"},
                                    word);
        });
    return is_marker ? at : line.size();
}

void add_names(std::string line, std::vector<std::string>& names) {
    auto marker = line.substr(start_of_marker(line));
    line.resize(line.size() - marker.size());
    if (!marker.empty()) marker = "; " + std::string(trim(marker.substr(1, marker.find_last_not_of(" \\,"))));
    // In pyproject.toml, one pair of quotes encloses both the requirement and its marker.
    if (!marker.empty() && std::ranges::count(marker, marker.back()) % 2 == 1 &&
        (marker.back() == '"' || marker.back() == '\''))
        marker.pop_back();
    const auto first = names.size();
    for (const auto& word : words_of(line)) {
        const bool is_number = word[0] >= '0' && word[0] <= '9';
        const bool is_version = is_number || comparisons.find(word[0]) != std::string_view::npos;
        if (names.size() == first || !is_version) {
            names.push_back(word);
        } else if (auto& name = names.back(); comparisons.find(name.back()) != std::string_view::npos) {
            name += word;
        } else {
            name += (name.find_first_of(comparisons) != std::string::npos ? "," : "") +
                    std::string(is_number ? "=" : "") + word;
        }
        require_short(names.back());
    }
    if (names.size() > first) names.back() += marker;
}

/// Returns the lines of a list without their comments. " | " also ends a line, since PyTorch joins its
/// requirements with it.
std::vector<std::string> lines_of(std::string list) {
    for (const auto& [from, to] :
         {std::pair("\xEF\xBB\xBF", ""), {"#include", ""}, {"#error", "error"}, {" | ", "\n"}})
        list = replace_all(list, from, to);
    auto lines = split(without_colours(list), "\r\n");
    for (auto& line : lines)
        line.resize(std::min({line.size(), line.find(" #"), line.find("\t#"), line.find("--hash="),
                              line.starts_with('#') ? 0 : line.size()}));
    return lines;
}

}  // namespace

std::string without_colours(const std::string& text) {
    std::string plain;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text.compare(at, 2, "\x1B[") == 0) {
            at = std::min(text.find_first_not_of("0123456789;", at + 2), text.size());
        } else {
            plain += text[at];
        }
    }
    return plain;
}

std::vector<std::string> words_of(const std::string& line) {
    std::vector<std::string> words(1);
    bool is_in_extras = false;
    for (const char c : line) {
        auto& word = words.back();
        const bool opens_extras = c == '[' && !word.empty() && is_identifier(word.substr(word.size() - 1));
        if (opens_extras || is_in_extras) {
            if (c != ' ' && c != '"' && c != '\'') word += c;
            is_in_extras = c != ']';
        } else if (std::string_view(", \t\"'`()[]{};").find(c) == std::string_view::npos) {
            word += c == '\\' ? '/' : c;
        } else if (!word.empty()) {
            words.emplace_back();
        }
    }
    for (auto& word : words) {
        if (word.size() > 2 && word.front() == '<' && word.back() == '>')
            word = word.substr(1, word.size() - 2);
        const bool is_open_range = word.ends_with(':') && word.find('@') != std::string::npos;
        if (!is_open_range) word.resize(word.find_last_not_of(":./") + 1);
    }
    // Drop leftover punctuation: YAML's dashes and block marks, and a shell's line continuations and `&&`.
    std::erase_if(words, [](const std::string& word) {
        return word.find_first_not_of("-&|*") == std::string::npos || word == ">-";
    });
    return words;
}

std::vector<std::string> split_lists(const std::vector<std::string>& lists) {
    auto items = split(join(lists, ","), ", \t\r\n[]\"'");
    for (const auto& item : items) require_short(item);
    require_few(items.size(), limits::list_items);
    return items;
}

std::vector<std::string> split_names(const std::vector<std::string>& lists) {
    std::vector<std::string> names;
    for (const auto& list : lists) {
        const auto lines = lines_of(list);
        const auto is_log_line = [](const std::string& line) {
            return line.find_first_of(" :") != std::string::npos &&
                   is_message(line.substr(0, start_of_marker(line)));
        };
        const bool is_log = std::ranges::any_of(lines, is_log_line);
        if (is_log) std::ranges::copy(names_in_log(lines), std::back_inserter(names));
        // Between its messages, a log has lines of code and progress output, which must not be read as names.
        const auto is_new_name = [&](const std::string& word) {
            return !is_among(word, names) && try_name(word);
        };
        for (const auto& line : lines) {
            if (!is_log || std::ranges::all_of(words_of(line), is_new_name)) add_names(line, names);
            require_few(names.size(), limits::list_items);
        }
    }
    return names;
}

Platform platform_named(std::string_view text, std::string_view host) {
    require_short(text);
    if (const auto platform = Platform::find(text)) return *platform;
    auto processor = replace_all(lowercase(trim(text)), "/", "-");
    bool is_windows = host.starts_with("win");
    for (const std::string_view os : {"linux-", "windows-", "win-"}) {
        if (!processor.starts_with(os)) continue;
        is_windows = os.starts_with("win");
        processor.erase(0, os.size());
    }
    for (const auto platform : Platform::all()) {
        if (platform.is_windows() == is_windows &&
            is_among(processor, catalog().platform_names.at(std::string(platform.name))))
            return platform;
    }
    return Platform::named(text);
}

Platform platform_or_own(std::string_view text) {
    const auto host = sys::host_platform();
    return platform_named(text.empty() ? host : text, host);
}

std::vector<Platform> platforms_named(const std::vector<std::string>& lists) {
    std::vector<Platform> platforms;
    for (const auto& name : split_lists(lists)) {
        const auto platform = platform_or_own(name);
        if (std::ranges::count(platforms, platform) == 0) platforms.push_back(platform);
    }
    return platforms;
}

FileSet file_set_named(const std::string& name) {
    if (const auto set = find_file_set(name.empty() ? "all" : lowercase(name))) return *set;
    throw bad_usage(fmt::format("unknown set of files '{}'", name.substr(0, 100)),
                    "use all, build or runtime");
}

std::vector<std::string> exclusions(const std::vector<std::string>& patterns) {
    require_few(patterns.size(), limits::patterns);
    std::set<std::string> tidy;
    for (const auto& pattern : patterns) {
        require_short(pattern, limits::path_bytes);
        tidy.insert(tidy_glob(pattern));
    }
    return {tidy.begin(), tidy.end()};
}

}  // namespace minictk::spec
