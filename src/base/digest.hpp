#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace minictk {

/// A SHA-256 value.
struct Digest {
    std::array<unsigned char, 32> bytes{};

    /// 64 hex digits in either case.
    static std::optional<Digest> parse(std::string_view hex);
    [[nodiscard]] std::string hex() const;

    auto operator<=>(const Digest&) const = default;
};

/// What a file must match before it is used.
struct Checksum {
    Digest sha256;
    std::uint64_t size = 0;

    bool operator==(const Checksum&) const = default;
};

}  // namespace minictk
