#include "base/digest.hpp"

namespace minictk {
namespace {

/// The value of each hex digit, and 16 for other characters. A receipt has thousands of hashes, so this is a
/// table: a branch on the kind of digit would be mispredicted too often.
constexpr auto hex_values = [] {
    std::array<unsigned char, 256> values{};
    values.fill(16);
    for (unsigned char i = 0; i < 10; ++i) values['0' + i] = i;
    for (unsigned char i = 10; i < 16; ++i) values['a' + i - 10] = values['A' + i - 10] = i;
    return values;
}();

}  // namespace

std::optional<Digest> Digest::parse(std::string_view hex) {
    Digest digest;
    if (hex.size() != 2 * digest.bytes.size()) return std::nullopt;
    const char* at = hex.data();
    for (auto& byte : digest.bytes) {
        const unsigned high = hex_values[static_cast<unsigned char>(*at++)];
        const unsigned low = hex_values[static_cast<unsigned char>(*at++)];
        if (high == 16 || low == 16) return std::nullopt;
        byte = static_cast<unsigned char>(16 * high + low);
    }
    return digest;
}

std::string Digest::hex() const {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text(2 * bytes.size(), '0');
    for (auto at = text.begin(); const unsigned byte : bytes) {
        *at++ = digits[byte >> 4U];
        *at++ = digits[byte & 15U];
    }
    return text;
}

}  // namespace minictk
