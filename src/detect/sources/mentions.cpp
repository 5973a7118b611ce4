#include <algorithm>

#include "base/limits.hpp"
#include "base/text/text.hpp"
#include "detect/sources/sources.hpp"

// Finds the names of headers, libraries and packages in one file. Conditions and variables are not evaluated.
namespace minictk::detect {
namespace {

using spec::Mention;
using Language = SourceRules::Language;

/// Returns the position just after the first `mark` at or after `at`, or the end of the text if there is
/// none.
std::size_t end_of(std::string_view text, std::string_view mark, std::size_t at) {
    at = text.find(mark, at);
    return at == std::string_view::npos ? text.size() : at + mark.size();
}

std::vector<Mention> includes_in(std::string_view text) {
    std::vector<Mention> headers;
    for (std::size_t start = 0, number = 1; start < text.size(); ++number) {
        auto line = text.substr(start, end_of(text, "\n", start) - start);
        start += line.size();
        const auto take = [&](std::string_view token) {
            while (line.starts_with(' ') || line.starts_with('\t')) line.remove_prefix(1);
            const bool is_next = line.starts_with(token);
            if (is_next) line.remove_prefix(token.size());
            return is_next;
        };
        if (!take("#") || !take("include") || !(take("<") || take("\""))) continue;
        // Bazel projects include the toolkit's headers as cuda/include/NAME.
        take("cuda/include/");
        headers.push_back(
            {replace_all(std::string(line.substr(0, line.find_first_of(">\""))), "\\", "/"), number});
    }
    return headers;
}

/// Returns the library or component that a word in a build file may stand for, or an empty string. `call` is
/// the function that the word is an argument of.
std::string name_for(const std::string& word, const std::string& call, const Language& language) {
    const auto lowered = lowercase(word);
    auto file = lowered.substr(lowered.rfind('/') + 1);
    if (word.starts_with("-l:")) return word.substr(3);
    if (word.starts_with("-l")) return word;
    if (const auto at = word.find("CUDA::"); at != std::string::npos) return word.substr(at);
    // The variables of CMake's FindCUDA, such as CUDA_cublas_LIBRARY.
    if (const auto parts = split(lowered, "_");
        parts.size() > 2 && parts[0] == "cuda" && parts.back().starts_with("librar"))
        return "-l" + join({parts.begin() + 1, parts.end() - 1}, "_");
    if (file.ends_with(".lib") || file.ends_with(".a") || file.find(".so") != std::string::npos) return file;
    if (language.words.contains(file)) return language.words.at(file);
    if (is_among(call, language.package_calls) && source_rules().packages.contains(lowered))
        return source_rules().packages.at(lowered);
    const bool is_variable = word == uppercase(word) && word.find('_') != std::string::npos;
    return is_among(call, language.library_calls) && !is_variable ? "-l" + word : "";
}

/// Returns the library and package names in a build file. A call's arguments end at its closing bracket.
/// After `=`, they end at the end of the line, or at the end of a list in brackets.
std::vector<Mention> names_in_build_file(std::string_view text, const Language& language) {
    const auto is_in_word = [](char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '-' && c <= ':') || c == '_' ||
               c == '+';
    };
    std::vector<Mention> names;
    std::string call;
    std::string previous;
    std::ptrdiff_t depth = 0;  // of brackets, from the start of the call
    for (std::size_t at = 0, line = 1; at < text.size();) {
        if (const char c = text[at]; !is_in_word(c)) {
            const bool closes = c == ')' || c == ']';
            depth += c == '(' || c == '[' ? 1 : closes ? -1 : 0;
            if (depth <= 0 && (closes || c == '\n')) call.clear();
            line += c == '\n' ? 1 : 0;
            ++at;
            continue;
        }
        // nvcc also takes `-l curand` and `-lcublas,cufft`.
        const bool goes_on = previous.starts_with("-l") && text[at - 1] == (previous == "-l" ? ' ' : ',');
        std::string word = goes_on && text[at] != '-' ? "-l" : "";
        for (; at < text.size() && is_in_word(text[at]); ++at) word += text[at];
        const auto lowered = lowercase(previous = word);
        const auto method = lowered.substr(lowered.rfind('.') + 1);  // as in Meson's `cc.find_library`
        if (call.empty() &&
            (is_among(method, language.package_calls) || is_among(method, language.library_calls))) {
            call = method;
            depth = 0;
        } else if (auto name = name_for(word, call, language); !name.empty()) {
            names.push_back({std::move(name), line});
        }
    }
    return names;
}

}  // namespace

std::string without_comments(std::string text, const Language& language) {
    const std::string_view view = text;
    const bool has_slashes = language.has_slash_comments;
    char quote = 0;  // a string ends at the end of its line, so a lone apostrophe affects only that line
    for (std::size_t at = 0; at < text.size();) {
        const char c = text[at];
        const auto rest = view.substr(at);
        auto end = at;
        if (quote != 0) {
            at += c == '\\' ? 1 : 0;
            if (c == quote || c == '\n') quote = 0;
        } else if (c == '"' || c == '\'') {
            quote = c;
        } else if (has_slashes && rest.starts_with("/*")) {
            end = end_of(view, "*/", at + 2);
        } else if (!has_slashes && (rest.starts_with("#[[") || rest.starts_with("#[="))) {
            // CMake's bracket comment, `#[==[`, ends with the same number of equals signs.
            end = end_of(
                view,
                ']' +
                    std::string(
                        rest.substr(2, rest.find_first_not_of('=', 2) - 2).substr(0, limits::name_bytes)) +
                    ']',
                at);
        } else if (has_slashes ? rest.starts_with("//") : c == '#') {
            end = end_of(view, "\n", at);
        }
        if (end == at) ++at;
        for (; at < end; ++at) text[at] = text[at] == '\n' ? '\n' : ' ';
    }
    return text;
}

std::vector<Mention> mentions_in(std::string_view text, const Language& language) {
    return language.has_includes ? includes_in(text) : names_in_build_file(text, language);
}

}  // namespace minictk::detect
