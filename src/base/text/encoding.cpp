#include "base/text/text.hpp"

#include <algorithm>

namespace minictk {
namespace {

constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

void append_utf8(std::string& text, unsigned code) {
    const unsigned tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    text += static_cast<char>(tail == 0 ? code : (0xFF80U >> tail) | (code >> (6 * tail)));
    for (unsigned left = tail; left > 0; --left)
        text += static_cast<char>(0x80U | ((code >> (6 * (left - 1))) & 0x3FU));
}

std::string from_utf16(std::string_view bytes) {
    const std::size_t high = bytes[0] == '\xFF' ? 1 : 0;
    const auto unit = [&](std::size_t at) {
        return static_cast<unsigned char>(bytes[at + high]) * 256U +
               static_cast<unsigned char>(bytes[at + 1 - high]);
    };
    std::string text;
    for (std::size_t at = 2; at + 1 < bytes.size(); at += 2) {
        unsigned code = unit(at);
        if ((code & 0xFC00U) == 0xD800 && at + 3 < bytes.size() && (unit(at + 2) & 0xFC00U) == 0xDC00) {
            at += 2;
            code = 0x10000 + ((code & 0x3FFU) << 10U) + (unit(at) & 0x3FFU);
        }
        append_utf8(text, code);
    }
    return text;
}

}  // namespace

std::string decode_text(std::string_view bytes, std::string_view origin) {
    if (bytes.starts_with(utf8_mark)) bytes.remove_prefix(utf8_mark.size());
    auto text = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF") ? from_utf16(bytes)
                                                                               : std::string(bytes);
    if (text.find('\0') != std::string::npos) {
        throw failed(fmt::format("{} is not text: it holds a NUL byte", origin),
                     "check that this is the file you meant, and that it is saved as UTF-8",
                     ErrorCause::bad_content);
    }
    for (const std::string_view marker : {"\n<<<<<<<", "\n>>>>>>>"}) {
        const auto at = text.starts_with(marker.substr(1)) ? 0 : text.find(marker);
        if (at == std::string::npos) continue;
        const auto before = std::string_view(text).substr(0, at + 1);
        throw failed(fmt::format("{} has a merge conflict marker on line {}", origin,
                                 1 + std::ranges::count(before, '\n')),
                     "resolve the conflict, or write the file again", ErrorCause::bad_content);
    }
    return text;
}

bool looks_like_html(std::string_view bytes) {
    if (bytes.starts_with(utf8_mark)) bytes.remove_prefix(utf8_mark.size());
    return trim(bytes).starts_with('<');
}

}  // namespace minictk
