#include "cli/output/text.hpp"

#include <algorithm>

#include "base/text/text.hpp"

namespace minictk::cli {

std::string printable(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const auto character = text.substr(0, std::max<std::size_t>(1, utf8_length(text)));
        if (is_plain_text(character)) {
            result += character;
        } else {
            for (const char byte : character)
                result += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
        }
        text.remove_prefix(character.size());
    }
    // GitHub's runner obeys "::" at the start of a line and "##[" anywhere in it; Azure's obeys "##vso[".
    if (trim(result).starts_with("::")) result.insert(result.find(':'), "\\");
    return replace_all(replace_all(result, "##[", "##\\["), "##vso[", "##vso\\[");
}

std::string table(const std::vector<std::vector<std::string>>& rows) {
    std::vector<std::size_t> widths;
    for (const auto& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t i = 0; i < row.size(); ++i)
            widths[i] = std::max(widths[i], printable(row[i]).size());
    }
    std::string text;
    for (const auto& row : rows) {
        std::string line;
        for (std::size_t i = 0; i < row.size(); ++i)
            line += fmt::format("{:<{}}  ", printable(row[i]), widths[i]);
        text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    }
    return text;
}

}  // namespace minictk::cli
