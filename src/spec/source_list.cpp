#include <algorithm>

#include "base/sys/folder.hpp"
#include "base/text/text.hpp"
#include "spec/spec.hpp"

namespace minictk::spec {
namespace {

bool starts_with_scheme(std::string_view text) {
    const auto colon = text.find("://");
    return colon != std::string_view::npos && is_identifier(text.substr(0, colon));
}

/// Returns the first source in a list of sources.
std::string_view first_source(std::string_view list) {
    const bool is_url = starts_with_scheme(list);
    for (std::size_t end = 0;; ++end) {
        end = list.find_first_of(", \t", end);
        const auto next_start = list.find_first_not_of(", \t", end);
        const auto source = list.substr(0, end);
        if (next_start == std::string_view::npos) return source;
        const auto rest = list.substr(next_start);
        if (starts_with_scheme(rest)) return source;
        if (!is_url && list[end] != ',') continue;  // a folder's name can have spaces
        // The separator may be part of a password or a token, which must not be cut in two and printed.
        const bool may_be_inside = source.find('?') != std::string_view::npos ||
                                   rest.substr(0, rest.find("://")).find('@') != std::string_view::npos;
        if (!may_be_inside || sys::is_present(sys::native(trim(rest.substr(0, rest.find(','))))))
            return source;
    }
}

}  // namespace

std::vector<std::string> split_sources(std::string_view text) {
    std::vector<std::string> sources;
    for (const auto& whole : split(text, "\r\n")) {
        const auto line = trim(whole);
        for (std::size_t start = 0; start < line.size();) {
            const auto source = first_source(line.substr(start));
            if (!trim(source).empty()) sources.emplace_back(trim(source));
            start = std::min(line.find_first_not_of(", \t", start + source.size()), line.size());
        }
    }
    return sources;
}

}  // namespace minictk::spec
