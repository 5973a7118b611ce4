#include "base/digest.hpp"

#include <charconv>

namespace minictk {

std::optional<Digest> Digest::parse(std::string_view hex) {
    Digest digest;
    if (hex.size() != 2 * digest.bytes.size()) return std::nullopt;
    const char* at = hex.data();
    for (auto& byte : digest.bytes) {
        if (std::from_chars(at, at + 2, byte, 16).ptr != at + 2) return std::nullopt;
        at += 2;
    }
    return digest;
}

std::string Digest::hex() const {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text;
    for (const unsigned byte : bytes) {
        text += digits[byte >> 4U];
        text += digits[byte & 15U];
    }
    return text;
}

}  // namespace minictk
