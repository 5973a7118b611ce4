#include "base/text/text.hpp"

#include <utf8.h>

#include <algorithm>

namespace minictk {
namespace {

constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

bool is_utf16(std::string_view bytes) {
    return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
}

/// Converts UTF-16 that starts with a byte order mark into UTF-8 without the mark.
std::string from_utf16(std::string_view bytes, std::string_view origin) try {
    const std::size_t high = bytes[0] == '\xFF' ? 1 : 0;
    const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(bytes[at]); };
    std::u16string units;
    for (std::size_t at = 2; at + 1 < bytes.size(); at += 2)
        units += static_cast<char16_t>(byte(at + high) << 8U | byte(at + 1 - high));
    return utf8::utf16to8(units);
} catch (const utf8::exception&) {
    throw failed(fmt::format("{} has a UTF-16 byte order mark, but is not valid UTF-16", origin),
                 "save it again, as UTF-8", ErrorCause::bad_content);
}

}  // namespace

std::size_t utf8_length(std::string_view text) {
    for (std::size_t length = 1; length <= std::min<std::size_t>(text.size(), 4); ++length) {
        if (utf8::is_valid(text.substr(0, length))) return length;
    }
    return 0;
}

bool is_plain_text(std::string_view text) {
    if (!utf8::is_valid(text)) return false;
    for (auto at = text.begin(); at != text.end();) {
        const auto code = utf8::unchecked::next(at);
        if (code < 0x20 || (code >= 0x7F && code < 0xA0)) return false;
    }
    return true;
}

std::string encode_text(const std::string& text, std::string_view like) {
    if (!is_utf16(like)) return (like.starts_with(utf8_mark) ? std::string(utf8_mark) : "") + text;
    std::string bytes(like.substr(0, 2));
    for (const unsigned unit : utf8::utf8to16(text)) {
        const std::string pair{static_cast<char>(unit >> 8U), static_cast<char>(unit)};
        bytes += like[0] == '\xFF' ? std::string(pair.rbegin(), pair.rend()) : pair;
    }
    return bytes;
}

std::string decode_text(std::string_view bytes, std::string_view origin) {
    if (bytes.starts_with(utf8_mark)) bytes.remove_prefix(utf8_mark.size());
    auto text = is_utf16(bytes) ? from_utf16(bytes, origin) : std::string(bytes);
    if (text.find('\0') != std::string::npos) {
        throw failed(fmt::format("{} is not text: it holds a NUL byte", origin),
                     "check that this is the file you meant, and that it is saved as UTF-8",
                     ErrorCause::bad_content);
    }
    for (const std::string_view marker : {"<<<<<<<", ">>>>>>>"}) {
        auto at = text.find(marker);
        while (at != 0 && at != std::string::npos && text[at - 1] != '\n') at = text.find(marker, at + 1);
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
