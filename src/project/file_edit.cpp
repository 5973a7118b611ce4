#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include "base/text/text.hpp"
#include "project/file.hpp"

// toml++ drops comments when it writes a file, so it is used only to locate values, and the text is edited
// directly.
namespace minictk::project {
namespace {

struct Span {
    std::size_t begin = 0;
    std::size_t end = 0;
};

Span span_of(const std::string& text, const toml::node& node) {
    const auto offset = [&](const toml::source_position& position) {
        std::size_t at = 0;
        for (std::size_t line = 1; line < position.line; ++line) at = text.find('\n', at) + 1;
        for (std::size_t column = 1; column < position.column; ++column)
            at += utf8_length(std::string_view(text).substr(at));
        return at;
    };
    return {offset(node.source().begin), offset(node.source().end)};
}

/// Returns the position of the next character that is neither white space nor in a comment.
std::size_t next_token(const std::string& text, std::size_t at) {
    while (text.at(at = text.find_first_not_of(" \t\r\n", at)) == '#') at = text.find('\n', at);
    return at;
}

std::size_t line_start(const std::string& text, std::size_t at) {
    return text.rfind('\n', at) + 1;
}

std::size_t line_end(const std::string& text, std::size_t at) {
    return std::min(text.find_first_of("\r\n", at), text.size());
}

/// Returns the text with the key's value as an array: a single string is put in brackets, and a missing key
/// is added.
std::string with_array(std::string text, const std::string& key, const std::string& newline) {
    const auto table = toml::parse(text);
    const auto* value = table.get(key);
    if (value == nullptr) {
        const auto& first = *table.get(table.contains("cuda") ? "cuda" : "python");
        return text.insert(line_end(text, span_of(text, first).end), newline + key + " = []");
    }
    const auto [begin, end] = span_of(text, *value);
    return value->is_array() ? text : text.insert(end, "]").insert(begin, "[");
}

std::string newline_of(const std::string& text) {
    return text.find("\r\n") != std::string::npos ? "\r\n" : "\n";
}

}  // namespace

std::string with_item(std::string text, const std::string& key, const std::string& item) {
    const auto newline = newline_of(text);
    text = with_array(std::move(text), key, newline);
    const auto table = toml::parse(text);
    const auto& list = *table.get(key)->as_array();
    const auto quoted = toml_string(item);
    if (list.empty()) return text.insert(span_of(text, list).begin + 1, quoted);

    const auto [begin, end] = span_of(text, list.back());
    const auto indent = text.substr(line_start(text, begin), begin - line_start(text, begin));
    const auto next = next_token(text, end);
    const bool has_comma = text[next] == ',';
    const auto last = line_end(text, has_comma ? next : end);
    const bool has_own_line = trim(indent).empty() && next_token(text, has_comma ? next + 1 : next) > last;
    if (!has_own_line) return text.insert(end, ", " + quoted);
    text.insert(last, newline + indent + quoted + (has_comma ? "," : ""));
    return has_comma ? text : text.insert(end, ",");
}

std::string without_item(std::string text, const std::string& key, const std::string& item) {
    const auto newline = newline_of(text);
    text = with_array(std::move(text), key, newline);
    const auto table = toml::parse(text);
    const auto& list = *table.get(key)->as_array();
    // Iterate backwards, so that erasing an item does not move the items that are still to be checked.
    for (auto i = list.size(); i-- > 0;) {
        if (trim(list[i].as_string()->get()) != item) continue;
        auto [begin, end] = span_of(text, list[i]);
        const auto previous = i > 0 ? span_of(text, list[i - 1]).end : begin;
        if (const auto next = next_token(text, end); text[next] == ',') {
            text.erase(next, text.find_first_not_of(" \t", next + 1) - next);
        } else if (trim(text.substr(previous, begin - previous)) == ",") {
            begin = previous;
        }
        text.erase(begin, end - begin);
        const auto start = line_start(text, begin - 1);
        if (trim(text.substr(start, line_end(text, begin) - start)).empty())
            text.erase(start, text.find('\n', begin) + 1 - start);
    }
    return text;
}

}  // namespace minictk::project
